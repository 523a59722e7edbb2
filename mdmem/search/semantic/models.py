"""Turning text into unit vectors, with a local ONNX model or an OpenAI-compatible endpoint."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mdmem.errors import MdmemError
from mdmem.text import one_line

Vectors = NDArray[np.float32]

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_POOLING_FILE = "1_Pooling/config.json"
_MAX_TOKENS = 256
_HURRIED_SECONDS, _PATIENT_SECONDS = 5, 120


class Unavailable(MdmemError):
    """The model cannot be used just now."""

    code = "unavailable"


class Rejected(Unavailable):
    """The endpoint works, but will not take this text."""


class Model(Protocol):
    def embed(self, texts: Sequence[str], *, as_query: bool = False, hurried: bool = False) -> Vectors: ...


def load(name: str, endpoint: str | None, *, download: bool = False) -> Model:
    """Only `download` ever contacts a model hub."""
    return Remote(name, endpoint) if endpoint else Local(name, download=download)


class Local:
    def __init__(self, name: str, *, download: bool) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # On by default, and read at import.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        self._name = name
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            onnxruntime.disable_telemetry_events()
            weights = next(filter(None, (_file(name, each, download) for each in _ONNX_FILES)), None)
            vocabulary = weights and _file(name, "tokenizer.json", download)
            if not (weights and vocabulary):
                advice = "Check its name and the network; it needs ONNX weights" if download else "Run `mdmem embed`"
                raise Unavailable(f"The model {name} was not found. {advice}.")
            pooling = _file(name, _POOLING_FILE, download)
            self._first_token = bool(pooling and json.loads(Path(pooling).read_bytes()).get("pooling_mode_cls_token"))
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.truncation, tokenizer.padding = Truncation(_MAX_TOKENS), None
            self._tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 2) // 2))  # It runs beside real work.
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        except ImportError:
            raise Unavailable("Local embeddings need the `semantic` extra: pip install '.[semantic]'.") from None
        except Unavailable:
            raise
        except Exception as error:  # noqa: BLE001  (These libraries share no narrower base class.)
            raise Unavailable(f"The model {name} could not be loaded: {one_line(str(error), 200)}") from None

    def embed(self, texts: Sequence[str], *, as_query: bool = False, hurried: bool = False) -> Vectors:
        # One at a time: a quantised model's result depends on the rest of its batch, and padding costs more.
        try:
            return _unit(np.stack([self._one(text) for text in _prefixed(self._name, texts, as_query)]))
        except Exception as error:  # noqa: BLE001
            raise Unavailable(f"The model {self._name} failed: {one_line(str(error), 200)}") from None

    def _one(self, text: str) -> Any:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {each.name: known[each.name] for each in self._session.get_inputs()})[0][0]
        return output if output.ndim == 1 else output[0] if self._first_token else output.mean(axis=0)


class Remote:
    def __init__(self, name: str, endpoint: str) -> None:
        self._name = name
        self._url = endpoint.rstrip("/").removesuffix("/embeddings") + "/embeddings"

    def embed(self, texts: Sequence[str], *, as_query: bool = False, hurried: bool = False) -> Vectors:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        body = json.dumps({"model": self._name, "input": _prefixed(self._name, texts, as_query)}).encode()
        request = Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get("MDMEM_EMBEDDINGS_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urlopen(request, timeout=_HURRIED_SECONDS if hurried else _PATIENT_SECONDS) as response:
                rows = sorted(json.load(response)["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError("not one vector for each text")
        except HTTPError as error:
            with error:
                reason = one_line(error.read(1000).decode(errors="replace"), 200)
            kind = Rejected if error.code in (400, 413, 422) and not as_query else Unavailable
            raise kind(f"{self._url} refused with status {error.code}: {reason}") from None
        except (OSError, HTTPException) as error:
            raise Unavailable(f"{self._url} did not answer: {one_line(str(error), 200)}.") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Unavailable(f"{self._url} did not answer with embeddings. Check the address and the model.") from None
        return _unit(vectors)


def _file(model: str, name: str, download: bool) -> str | None:
    if os.path.isabs(model):
        return path if os.path.isfile(path := os.path.join(model, name)) else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return cached
    try:
        return str(hf_hub_download(model, name)) if download else None
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError):
        return None


def _prefixed(model: str, texts: Sequence[str], as_query: bool) -> list[str]:
    """Some families were trained with a word that says which side of a search the text is."""
    prefixes = {"e5-": ("passage: ", "query: "), "nomic-embed": ("search_document: ", "search_query: ")}
    prefix = next((pair[as_query] for family, pair in prefixes.items() if family in model.lower()), "")
    return [prefix + text for text in texts]


def _unit(vectors: Any) -> Vectors:
    unit: Vectors = (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)).astype(np.float32)
    return unit
