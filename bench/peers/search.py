"""Answers one query from vectors that are already on disk: the least that a sentence-transformers index must do."""

import sys

import numpy
from sentence_transformers import SentenceTransformer

path, model, query = sys.argv[1:]
vector = SentenceTransformer(model, device="cpu").encode(query, normalize_embeddings=True)
vectors = numpy.fromfile(path, dtype=numpy.float32).reshape(-1, len(vector))
print(numpy.argsort(-(vectors @ vector))[:10])
