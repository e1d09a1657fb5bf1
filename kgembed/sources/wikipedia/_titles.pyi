def parse_title(target: str, language: str) -> str:
    """Return the normalised title of a link `target`; '' if it is invalid or only a section."""

def decode_text(text: str) -> str:
    """Decode the placeholders in simplified wikitext; drop its markers, links and templates."""
