"""Says where two keys' vectors come from, and which sources connect them."""
