"""Entity linking: `mention_detection` finds names, and `features` describe their senses."""
