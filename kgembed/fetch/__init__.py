"""Downloads dumps, WordNet and pretrained vectors. Nothing else in kgembed uses the network."""
