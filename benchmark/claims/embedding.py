"""How alike in topic two statements are. Neither method can tell a claim from its denial."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from benchmark.core.errors import UserError
from benchmark.core.jackknife import Floats

Similarities = Callable[[Sequence[str]], Floats]
MINILM_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
INSTALL_HINT = "pip install '.[semantic]'"
_BATCH = 16
_FILES = [
    "onnx/model.onnx",
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]


@dataclass(frozen=True)
class Method:
    """Statements less similar than `unrelated` never match; from `alike` up they always do."""

    key: str
    title: str
    unrelated: float
    alike: float


MINILM = Method("minilm", "all-MiniLM-L6-v2", unrelated=0.4, alike=0.8)
TFIDF = Method("tfidf", "TF-IDF", unrelated=0.1, alike=0.7)
METHODS = {method.key: method for method in (MINILM, TFIDF)}


class ModelUnavailableError(UserError):
    """all-MiniLM-L6-v2 is not installed, or could not be downloaded."""


def minilm_installed() -> bool:
    return find_spec("fastembed") is not None


def similarities_for(method: Method, model_folder: Path | None = None) -> Similarities:
    """A function from the statements of one case to the matrix of their cosines."""
    if method == TFIDF:
        return _tfidf_similarities
    model = _load_minilm(model_folder)

    def similarities(texts: Sequence[str]) -> Floats:
        # A batch is padded to its longest text, so like lengths go together.
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        by_text = dict(zip(distinct, model.embed(distinct, batch_size=_BATCH), strict=True))
        vectors = np.array([by_text[text] for text in texts], dtype=float)
        return np.asarray(vectors @ vectors.T)

    return similarities


def _tfidf_similarities(texts: Sequence[str]) -> Floats:
    from sklearn.feature_extraction.text import TfidfVectorizer

    # Pieces of words match "leak" with "leaking", in any language. Weights are fitted within the
    # case, so that the words that all its claims share count for little.
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    vectors = vectorizer.fit_transform(texts)
    return np.asarray((vectors @ vectors.T).toarray(), dtype=float)


@cache
def _load_minilm(folder: Path | None) -> Any:
    if not minilm_installed():
        raise ModelUnavailableError(f"{MINILM.title} needs an extra: {INSTALL_HINT}")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != MINILM_REPOSITORY for known in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=MINILM_REPOSITORY)
        TextEmbedding.add_custom_model(MINILM_REPOSITORY, PoolingType.MEAN, True, source, dim=384)
    try:
        # One thread is fast enough, and leaves the site a core.
        return TextEmbedding(MINILM_REPOSITORY, specific_model_path=_download(folder), threads=1)
    except Exception as error:  # the hub's client and the ONNX runtime raise many kinds
        raise ModelUnavailableError(
            f"Could not download or load {MINILM_REPOSITORY} from Hugging Face."
        ) from error


def _download(folder: Path | None) -> str:
    """The model's folder. With no network, fastembed's own download would go on trying for long."""
    from huggingface_hub import snapshot_download

    with suppress(OSError):
        path = snapshot_download(
            MINILM_REPOSITORY, cache_dir=folder, allow_patterns=_FILES, local_files_only=True
        )
        if all(Path(path, name).exists() for name in _FILES):
            return str(path)
    return str(snapshot_download(MINILM_REPOSITORY, cache_dir=folder, allow_patterns=_FILES))
