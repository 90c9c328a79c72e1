import json
import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from providers.embedders import checkpoints
from providers.embedders.base import DEFAULT_MODEL, DEFAULT_REVISION, EmbedderError, Role
from providers.embedders.local import LocalEmbedder, unload_models

WIDTH, HEADS = 32, 2
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "query", "passage", ":", "red", "fox"]
CONFIG = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "num_hidden_layers": 1}
CONFIG |= {"num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
LAYER = "encoder.layer.0."


def random_weights():
    rng = np.random.default_rng(0)
    sizes = {"word": len(VOCABULARY), "position": 16, "token_type": 2}
    weights = {f"embeddings.{name}_embeddings.weight": rng.normal(size=(size, WIDTH)) for name, size in sizes.items()}
    for name in (
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ):
        weights |= {
            f"{LAYER}{name}.weight": rng.normal(0, 0.2, (WIDTH, WIDTH)),
            f"{LAYER}{name}.bias": rng.normal(0, 0.2, WIDTH),
        }
    for name in ("embeddings", f"{LAYER}attention.output", f"{LAYER}output"):
        weights |= {
            f"{name}.LayerNorm.weight": rng.normal(1, 0.2, WIDTH),
            f"{name}.LayerNorm.bias": rng.normal(0, 0.2, WIDTH),
        }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def reference_states(weights, ids):
    """BERT's forward pass (Devlin et al., 2019), in plain numpy."""

    def linear(x, name):
        return x @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    q, k, v = (
        linear(x, f"attention.self.{part}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    attended = (softmax(q @ k.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), -1) @ v).swapaxes(0, 1).reshape(len(ids), WIDTH)
    x = norm(x + linear(attended, "attention.output.dense"), f"{LAYER}attention.output")
    hidden = linear(x, "intermediate.dense")
    return norm(x + linear(hidden * (1 + erf(hidden / np.sqrt(2))) / 2, "output.dense"), f"{LAYER}output")


@pytest.fixture
def folder(tmp_path, settings):
    """A tiny BERT, laid out as sentence-transformers saves one."""
    settings.MODELS_DIR = tmp_path / "prepared"
    folder = tmp_path / "tiny"
    (folder / "1_Pooling").mkdir(parents=True)
    save_file(random_weights(), folder / "model.safetensors")
    pieces = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    write(folder, "config.json", CONFIG)
    write(folder, "1_Pooling/config.json", {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True})
    write(
        folder,
        "tokenizer.json",
        {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
            "model": pieces | {"vocab": {token: number for number, token in enumerate(VOCABULARY)}},
        },
    )
    return folder


def write(folder, name, data):
    (folder / name).write_text(json.dumps(data))


def embed(folder, text, role=Role.PROMPT):
    embedder = LocalEmbedder(str(folder))
    embedder.prepare()
    return embedder.embed([text], role)[0]


def cosine(unit, other):
    return unit @ other / np.linalg.norm(other)


@pytest.mark.parametrize(
    ("mode", "pool"), [("mean_tokens", lambda states: states.mean(0)), ("cls_token", lambda states: states[0])]
)
def test_the_int8_graph_agrees_with_a_plain_forward_pass(folder, mode, pool):
    write(folder, "1_Pooling/config.json", {f"pooling_mode_{mode}": True})
    assert cosine(embed(folder, "red fox"), pool(reference_states(random_weights(), [2, 7, 8, 3]))) > 0.999


def test_a_long_text_is_cut_to_the_models_positions(folder):
    assert cosine(embed(folder, "fox " * 100), reference_states(random_weights(), [2, *[8] * 14, 3]).mean(0)) > 0.999


@pytest.mark.parametrize("declared", [True, False])
def test_the_models_own_prefixes_are_used(folder, declared):
    if declared:
        write(folder, "config_sentence_transformers.json", {"prompts": {"query": "query: ", "document": "passage: "}})
    else:
        folder = folder.rename(folder.with_name("multilingual-e5-tiny"))
    for role, prefix in ((Role.PROMPT, 4), (Role.MEMORY, 5)):
        assert (
            cosine(embed(folder, "fox", role), reference_states(random_weights(), [2, prefix, 6, 8, 3]).mean(0)) > 0.999
        )


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("config.json", CONFIG | {"model_type": "mpnet"}, "family is `mpnet`"),
        ("config.json", CONFIG | {"position_embedding_type": "alibi"}, "position embeddings"),
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True}, "pools by neither"),
        ("1_Pooling/config.json", {"pooling_mode": "max"}, "pools by neither"),
        ("1_Pooling/config.json", {"pooling_mode": ["cls", "mean"]}, "pools by neither"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "Dense"),
        ("model.safetensors", "cut short", "Cannot read the model"),
    ],
)
def test_any_other_model_is_refused_with_the_reason(folder, name, data, reason):
    write(folder, name, data)
    with pytest.raises(EmbedderError, match=reason):
        embed(folder, "fox")


def test_the_default_model_gives_a_text_the_same_vector_in_any_batch():
    embedder = LocalEmbedder(DEFAULT_MODEL)
    embedder.prepare()
    english, chinese, other = embedder.embed(["refund the order", "给订单退款", "the volcano glows"], Role.PROMPT)
    assert english @ chinese > english @ other
    np.testing.assert_array_equal(embedder.embed(["给订单退款"], Role.PROMPT)[0], chinese)


@pytest.mark.parametrize("mode", ["mean", ["mean"], "cls"])
def test_a_model_saved_by_sentence_transformers_6_has_its_pooling_and_its_length(folder, mode):
    write(folder, "1_Pooling/config.json", {"embedding_dimension": WIDTH, "pooling_mode": mode, "include_prompt": True})
    write(folder, "sentence_bert_config.json", {"transformer_task": "feature-extraction"})
    write(folder, "tokenizer_config.json", {"model_max_length": 4})
    states = reference_states(random_weights(), [2, 7, 8, 3])
    assert cosine(embed(folder, "red fox query"), states[0] if mode == "cls" else states.mean(0)) > 0.999


def zero_points(graph):
    return [node.input[3] for node in graph.graph.node if node.op_type == "DynamicQuantizeMatMul"]


def test_a_model_prepared_with_no_zero_points_is_completed_without_its_source(folder, settings):
    vector = embed(folder, "red fox")
    (file,) = settings.MODELS_DIR.glob("*/encoder.onnx")
    graph = onnx.load(file)
    names = zero_points(graph)
    for tensor in [tensor for tensor in graph.graph.initializer if tensor.name in names]:
        graph.graph.initializer.remove(tensor)
    for node in graph.graph.node:
        node.input[:] = ["" if name in names else name for name in node.input]
    onnx.save(graph, file)
    file.with_name("known.npy").unlink()
    file.with_name("pooling.onnx").unlink()
    shutil.rmtree(folder)
    assert cosine(embed(folder, "red fox"), vector) > 0.9999
    assert [bool(name) for name in zero_points(onnx.load(file))] == [True] * 6


def test_a_model_that_does_not_give_its_known_vector_is_not_used(folder, settings):
    embed(folder, "fox")
    (file,) = settings.MODELS_DIR.glob("*/known.npy")
    np.save(file, np.roll(np.load(file), 1))
    with pytest.raises(EmbedderError, match="wrong vectors"):
        embed(folder, "fox")


def test_only_the_default_model_is_pinned(folder, monkeypatch):
    revisions = []

    def download(model, revision, allow_patterns, local_dir):
        revisions.append(revision)
        shutil.copytree(folder, local_dir, dirs_exist_ok=True)

    monkeypatch.setattr(checkpoints, "snapshot_download", download)
    embed(DEFAULT_MODEL, "fox")
    embed("other/model", "fox")
    assert revisions == [DEFAULT_REVISION, DEFAULT_REVISION, None, None]


def test_an_unloaded_model_is_read_again_for_the_next_text(folder, settings):
    embedder = LocalEmbedder(str(folder))
    embedder.prepare()
    before = embedder.embed(["red fox"], Role.PROMPT)
    unload_models()
    np.testing.assert_array_equal(embedder.embed(["red fox"], Role.PROMPT), before)
    next(settings.MODELS_DIR.glob("*/tokens.npy")).unlink()
    unload_models()
    with pytest.raises(EmbedderError, match=r"tokens\.npy"):
        embedder.embed(["red fox"], Role.PROMPT)


def test_the_runtime_keeps_no_telemetry(folder, settings, tmp_path):
    embed(folder, "fox")
    (probe,), home = settings.MODELS_DIR.glob("*/probe.onnx"), tmp_path / "user"
    home.mkdir()
    code = f"from providers.embedders.local import _session; _session({str(probe)!r})"
    environment = {"HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(home.iterdir())
