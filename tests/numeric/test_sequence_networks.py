"""Recurrent, sequence-to-sequence and transformer models against PyTorch's own layers."""

import json

import numpy as np
import pytest
from cases import close_to
from own_models import FIXTURES
from scipy import stats

torch = pytest.importorskip("torch")
nn = torch.nn

TEMPERATURE = 1.3


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def affine(name, weight, bias):
    return {f"{name}weight": weight, f"{name}bias": bias}


def linear(name, layer):
    return affine(f"{name}_param_", layer.weight, layer.bias)


def joined(name, layer, suffix="l0"):
    """A recurrent layer's two maps, as one of the input and the state side by side."""
    parts = dict(layer.named_parameters())
    weight = torch.cat([parts[f"weight_ih_{suffix}"], parts[f"weight_hh_{suffix}"]], dim=1)
    return affine(f"{name}_param_", weight, parts[f"bias_ih_{suffix}"] + parts[f"bias_hh_{suffix}"])


@pytest.fixture
def agrees(qvrbuild, tmp_path):
    def check(model, data, scores, value):
        data = {**data, "next": torch.randint(scores.shape[1], scores.shape[:1])}
        (tmp_path / "d.json").write_text(json.dumps({k: v.tolist() for k, v in data.items()}))
        options = ["--data-file", tmp_path / "d.json", "--site", f"temperature={TEMPERATURE}"]
        run = qvrbuild("run", FIXTURES / f"{model}.qvr", *options, "--format=json", status=0)
        loss = nn.functional.cross_entropy(scores / TEMPERATURE, data["next"], reduction="sum")
        prior = stats.gamma.logpdf(TEMPERATURE, 8, scale=1 / 8)
        assert run.json["log_joint"] == close_to(prior - loss.item())
        np.testing.assert_allclose(run.json["value"], value.numpy(), atol=1e-10)

    return check


@pytest.mark.parametrize("length", [1, 9])
def test_a_gru_under_a_plain_recurrent_layer(agrees, length):
    layers = nn.ModuleList([nn.Embedding(5, 3), nn.GRU(3, 2), nn.RNN(2, 4), nn.Linear(4, 5)])
    embedding, gru, elman, readout = layers.double()
    words, start = torch.randint(5, (length,)), torch.randn(1, 2, dtype=torch.double)
    states, _ = elman(gru(embedding(words), start)[0])
    data = {
        "word": words,
        "embedding": embedding.weight,
        "gru_scan_init": start[0],
        **affine("from_input_param_", gru.weight_ih_l0, gru.bias_ih_l0),
        **affine("from_state_param_", gru.weight_hh_l0, gru.bias_hh_l0),
        **joined("elman", elman),
        **linear("readout", readout),
    }
    agrees("recurrent", data, readout(states), states[-1])


@pytest.mark.parametrize(("source_length", "target_length"), [(1, 1), (6, 4)])
def test_an_lstm_that_attends_to_an_encoder(agrees, source_length, target_length):
    embeddings = nn.ModuleList([nn.Embedding(4, 3), nn.Embedding(5, 3)]).double()
    layers = nn.ModuleList([nn.RNN(3, 1, bidirectional=True), nn.LSTM(3, 2), nn.Linear(4, 5)])
    encoder, decoder, readout = layers.double()
    source, target = torch.randint(4, (source_length,)), torch.randint(5, (target_length,))
    memory, ends = encoder(embeddings[0](source))
    summary = ends.reshape(1, 2)
    states, (shown, kept) = decoder(embeddings[1](target), (summary, torch.zeros_like(summary)))
    context = nn.functional.scaled_dot_product_attention(states, memory, memory)
    data = {
        "source": source,
        "target": target,
        "source_embedding": embeddings[0].weight,
        "target_embedding": embeddings[1].weight,
        **joined("ahead", encoder),
        **joined("behind", encoder, "l0_reverse"),
        **joined("gates", decoder),
        **linear("readout", readout),
    }
    scores = readout(torch.cat([states, context], dim=1))
    agrees("translation", data, scores, torch.cat([kept[0], shown[0]]))


def test_a_causal_transformer_layer(agrees):
    layer = nn.TransformerEncoderLayer(4, nhead=2, dim_feedforward=6, dropout=0.0)
    layers = nn.ModuleList([nn.Embedding(5, 4), nn.Embedding(6, 4), layer, nn.Linear(4, 5)])
    embedding, positions, layer, readout = layers.double()
    attention = layer.self_attn
    # They start as zeros, which would hide a bias that is left out.
    nn.init.normal_(attention.in_proj_bias)
    nn.init.normal_(attention.out_proj.bias)
    words = torch.randint(5, (4,))
    mask = nn.Transformer.generate_square_subsequent_mask(4, dtype=torch.double)
    outputs = layer(embedding(words) + positions(torch.arange(4)), src_mask=mask)
    data = {
        "words": words,
        "embedding": embedding.weight,
        "placed_param_positions": positions.weight,
        **linear("attend", attention.out_proj),
        **affine("feed_param_layer0_", layer.linear1.weight, layer.linear1.bias),
        **linear("feed", layer.linear2),
        **linear("readout", readout),
    }
    projections = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
    for part, weight, bias in zip(["query", "key", "value"], *projections, strict=True):
        data |= affine(f"attend_param_{part}_", weight, bias)
    agrees("transformer", data, readout(outputs), outputs)
