"""A two-layer BERT with random weights, and its forward pass in NumPy as an independent answer."""

import json

import numpy as np
import safetensors.numpy
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from qe_tf.data import synthetic

WIDTH, HEADS, LAYERS, WINDOW = 16, 2, 2, 48


def write(folder, seed=0):
    folder.mkdir(parents=True)
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    job = synthetic.job(200)
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator(job.src + job.mt, trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "vocab_size": 300,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "max_position_embeddings": WINDOW,
    }
    (folder / "config.json").write_text(json.dumps(config))

    tables = {"word": 300, "position": WINDOW, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    dense, norms = ["pooler.dense"], ["embeddings.LayerNorm"]
    for block in (f"encoder.layer.{index}." for index in range(LAYERS)):
        dense += [f"{block}attention.self.{part}" for part in ("query", "key", "value")]
        dense += [f"{block}{part}.dense" for part in ("attention.output", "intermediate", "output")]
        norms += [f"{block}{part}.LayerNorm" for part in ("attention.output", "output")]
    shapes |= {f"{name}.weight": (WIDTH, WIDTH) for name in dense}
    shapes |= {f"{name}.bias": (WIDTH,) for name in dense + norms}
    rng = np.random.default_rng(seed)
    weights = {name: rng.normal(0, 0.2, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.weight": rng.normal(1, 0.1, WIDTH) for name in norms}
    safetensors.numpy.save_file(
        {name: value.astype(np.float32) for name, value in weights.items()},
        folder / "model.safetensors",
    )
    return folder


def forward(folder, ids, layers):
    weights = safetensors.numpy.load_file(folder / "model.safetensors")

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    x = norm("embeddings", word[ids] + position[: len(ids)] + kind[0])
    for block in (f"encoder.layer.{index}." for index in range(layers)):
        query, key, value = (
            dense(f"{block}attention.self.{part}", x).reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = softmax(query @ key.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), axis=-1)
        mixed = (attention @ value).swapaxes(0, 1).reshape(len(ids), -1)
        x = norm(f"{block}attention.output", x + dense(f"{block}attention.output.dense", mixed))
        hidden = dense(f"{block}intermediate.dense", x)
        hidden = hidden * (1 + erf(hidden / np.sqrt(2))) / 2
        x = norm(f"{block}output", x + dense(f"{block}output.dense", hidden))
    return x
