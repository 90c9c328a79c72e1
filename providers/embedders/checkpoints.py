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

from providers.embedders.base import EmbedderError, Role
from providers.embedders.graph import convert_checkpoint

FAMILIES = ("bert", "xlm-roberta")
MODULES = ("Transformer", "Pooling", "Normalize")
DESCRIPTIONS = ["config.json", "modules.json", "1_Pooling/config.json", "*sentence*.json"]
WEIGHTS = "model.safetensors"
# In order of preference: loaded, XLM-R's vocabulary takes 60 MB from the first and 360 MB from the second.
TOKENIZERS = ["sentencepiece.bpe.model", "tokenizer.json"]
MAX_TOKENS = 512
E5_FAMILY = re.compile(r"(?:^|[-_/])e5[-_]", re.IGNORECASE)


def prepare_model(model: str, is_folder: bool, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source, draft = Path(model).expanduser() if is_folder else Path(scratch, "download"), Path(scratch, "prepared")
        if is_folder and not source.is_dir():
            raise EmbedderError(f"There is no folder {model} on the server's machine. Check `embedding.model`.")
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
                f"Cannot read the model {model} ({type(error).__name__}: {error}). It must be a sentence-transformers "
                f"model with config.json, 1_Pooling/config.json, {WEIGHTS} and tokenizer.json."
            ) from error
        (draft / "description.json").write_text(json.dumps(description))
        draft.rename(target)


def _download(model: str, patterns: list[str], folder: Path) -> None:
    try:
        snapshot_download(model, allow_patterns=patterns, local_dir=folder)
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise EmbedderError(
            f"Hugging Face has no public model named {model}. Set `embedding.model` to a name there, or to a folder's "
            "full path. For a model behind an API, set `embedding.provider` to `openai_compatible`."
        ) from error
    except Exception as error:  # the hub lets through whatever its HTTP library raises
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise EmbedderError(
            f"Could not download the model {model} ({cause}). Check the network, set HF_ENDPOINT to a mirror, "
            "or set `embedding.model` to a folder that holds it."
        ) from error


def _describe(model: str, source: Path, config: dict[str, Any]) -> dict[str, Any]:
    def refuse(reason: str) -> EmbedderError:
        return EmbedderError(
            f"{model} cannot run locally: {reason}. Serve it from an OpenAI-compatible endpoint instead."
        )

    if config.get("model_type") not in FAMILIES:
        raise refuse(f"its family is `{config.get('model_type')}`, and only BERT and XLM-R are supported")
    if (config.get("hidden_act"), config.get("position_embedding_type", "absolute")) != ("gelu", "absolute"):
        raise refuse("it does not use the standard activation and position embeddings")
    if extra := [row["type"] for row in _read(source / "modules.json", []) if not row["type"].endswith(MODULES)]:
        raise refuse(f"it needs the layer {extra[0]}")
    poolings = [name for name, on in _read(source / "1_Pooling/config.json").items() if "pooling_mode_" in name and on]
    if poolings not in (["pooling_mode_cls_token"], ["pooling_mode_mean_tokens"]):
        raise refuse("it pools by neither the first token nor the mean")

    prompts = _read(source / "config_sentence_transformers.json", {}).get("prompts") or {}
    if not any(prompts.values()) and E5_FAMILY.search(model):  # E5 states its prefixes only in its model card
        prompts = {role.value: f"{role.value}: " for role in Role}
    return {
        "first_token_pooling": poolings == ["pooling_mode_cls_token"],
        "max_tokens": min(
            _read(source / "sentence_bert_config.json", {}).get("max_seq_length") or MAX_TOKENS, MAX_TOKENS
        ),
        "prefixes": {
            "query": prompts.get("query", ""),
            "passage": prompts.get("passage") or prompts.get("document", ""),
        },
    }


def _read(file: Path, if_missing: Any = None) -> Any:
    return if_missing if if_missing is not None and not file.exists() else json.loads(file.read_bytes())
