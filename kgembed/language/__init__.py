"""Text normalisation, tokenization, lemmatisation and language codes."""
