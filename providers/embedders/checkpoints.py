"""Fetches a sentence-transformers model, and prepares it once for `local.LocalEmbedder`."""

import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars
from safetensors import SafetensorError

from providers.embedders.base import DEFAULT_MODEL, DEFAULT_REVISION, EmbedderError, Role
from providers.embedders.graph import convert_checkpoint
from providers.troubles import Trouble

FAMILIES = ("bert", "xlm-roberta")
MODULES = ("Transformer", "Pooling", "Normalize")
DESCRIPTIONS = ["config.json", "modules.json", "1_Pooling/config.json", "*sentence*.json", "tokenizer_config.json"]
WEIGHTS = "model.safetensors"
# In order of preference: loaded, XLM-R's vocabulary takes 60 MB from the first and 360 MB from the second.
TOKENIZERS = ["sentencepiece.bpe.model", "tokenizer.json"]
MAX_TOKENS = 512
POOLING_FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}
E5_FAMILY = re.compile(r"(?:^|[-_/])e5[-_]", re.IGNORECASE)


def prepare_model(model: str, is_folder: bool, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source, draft = Path(model).expanduser() if is_folder else Path(scratch, "download"), Path(scratch, "prepared")
        if is_folder and not source.is_dir():
            raise EmbedderError(Trouble.NO_FOLDER.told(model=model))
        try:
            if not is_folder:
                with disable_progress_bars():
                    _download(model, DESCRIPTIONS, source)  # first, so that a wrong model costs no download
            config = _read(source / "config.json")
            description = _describe(model, source, config)
            if not is_folder:
                _download(model, [WEIGHTS, *TOKENIZERS], source)
            draft.mkdir()
            shutil.copy(
                next((source / name for name in TOKENIZERS if (source / name).exists()), source / TOKENIZERS[-1]), draft
            )
            convert_checkpoint(source / WEIGHTS, config, draft)
        except (OSError, KeyError, ValueError, SafetensorError) as error:
            raise EmbedderError(
                Trouble.UNREADABLE_MODEL.told(model=model, quote=f"{type(error).__name__}: {error}")
            ) from error
        (draft / "description.json").write_text(json.dumps(description))
        draft.rename(target)


def _download(model: str, patterns: list[str], folder: Path) -> None:
    revision = DEFAULT_REVISION if model == DEFAULT_MODEL else None
    try:
        snapshot_download(model, revision=revision, allow_patterns=patterns, local_dir=folder)
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise EmbedderError(Trouble.NOT_ON_HUB.told(model=model)) from error
    except Exception as error:  # the hub lets through whatever its HTTP library raises
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise EmbedderError(Trouble.NO_DOWNLOAD.told(model=model, quote=cause)) from error


def _describe(model: str, source: Path, config: dict[str, Any]) -> dict[str, Any]:
    def refuse(trouble: Trouble, **facts: object) -> EmbedderError:
        return EmbedderError(trouble.told(model=model, **facts))

    if config.get("model_type") not in FAMILIES:
        raise refuse(Trouble.OTHER_FAMILY, family=config.get("model_type"))
    if (config.get("hidden_act"), config.get("position_embedding_type", "absolute")) != ("gelu", "absolute"):
        raise refuse(Trouble.OTHER_ACTIVATION)
    if extra := [row["type"] for row in _read(source / "modules.json", []) if not row["type"].endswith(MODULES)]:
        raise refuse(Trouble.EXTRA_LAYER, layer=extra[0])
    poolings = _poolings(_read(source / "1_Pooling/config.json"))
    if poolings not in (["cls"], ["mean"]):
        raise refuse(Trouble.OTHER_POOLING)

    prompts = _read(source / "config_sentence_transformers.json", {}).get("prompts") or {}
    if not any(prompts.values()) and E5_FAMILY.search(model):  # E5 states its prefixes only in its model card
        prompts = {role.value: f"{role.value}: " for role in Role}
    return {
        "first_token_pooling": poolings == ["cls"],
        "max_tokens": min(_max_tokens(source), MAX_TOKENS),
        "prefixes": {
            "query": prompts.get("query", ""),
            "passage": prompts.get("passage") or prompts.get("document", ""),
        },
    }


def _poolings(config: dict[str, Any]) -> list[str]:
    """sentence-transformers 6 names the mode, or lists several. Older versions have a flag for each."""
    if named := config.get("pooling_mode"):
        return named if isinstance(named, list) else [named]
    return [POOLING_FLAGS.get(name, name) for name, on in config.items() if name.startswith("pooling_mode_") and on]


def _max_tokens(source: Path) -> int:
    """sentence-transformers 6 keeps it only with the tokenizer."""
    return int(
        _read(source / "sentence_bert_config.json", {}).get("max_seq_length")
        or _read(source / "tokenizer_config.json", {}).get("model_max_length")
        or MAX_TOKENS
    )


def _read(file: Path, if_missing: Any = None) -> Any:
    return if_missing if if_missing is not None and not file.exists() else json.loads(file.read_bytes())
