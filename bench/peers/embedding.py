"""Embeds a JSON list of texts with sentence-transformers, and prints each unit vector's first number."""

import json
import sys

from sentence_transformers import SentenceTransformer

path, model = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    texts = json.load(file)
vectors = SentenceTransformer(model, device="cpu").encode(texts, normalize_embeddings=True)
print(json.dumps(vectors[:, 0].tolist()))
