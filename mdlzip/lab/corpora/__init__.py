"""The standard corpora: their manifests, and fetching them. docs/corpora.md is the manual."""

from mdlzip.lab.corpora.archives import FetchError
from mdlzip.lab.corpora.fetching import fetch_corpus
from mdlzip.lab.corpora.manifests import Corpus, CorpusFile, corpus_named, list_corpora

__all__ = ["Corpus", "CorpusFile", "FetchError", "corpus_named", "fetch_corpus", "list_corpora"]
