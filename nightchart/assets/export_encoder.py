"""Export a sentence-transformers model to ONNX. Usage: `export_encoder.py SOURCE TARGET`.

This script runs in the converter's environment, so it must not import nightchart. TARGET gets
`tokenizer.json`, `model.onnx`, `weights` and `probes.json`, which maps texts to their embeddings.
"""

import json
import sys
from pathlib import Path

import onnx
import torch
from sentence_transformers import SentenceTransformer

_PROBE_TEXTS = ["Loses Track of time.", "숙제를 끝내지 못한다", "Is up and about " * 6, "Hums"]


class _UnpaddedEncoder(torch.nn.Module):  # type: ignore[misc]
    """An encoder wrapper for batches of equal-length inputs, which need no attention mask."""

    def __init__(self, encoder: SentenceTransformer) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.encoder({"input_ids": tokens, "attention_mask": torch.ones_like(tokens)})
        layers = output["all_layer_embeddings"]
        return output["sentence_embedding"], layers[len(layers) // 2 + 1].mean(dim=1)


def export_encoder(source: Path, target: Path) -> None:
    encoder = SentenceTransformer(
        str(source),
        device="cpu",
        model_kwargs={"attn_implementation": "eager", "dtype": torch.float32},
        config_kwargs={"output_hidden_states": True},
    )
    probes = dict(zip(_PROBE_TEXTS, encoder.encode(_PROBE_TEXTS).tolist(), strict=True))
    target.mkdir()
    (target / "probes.json").write_text(json.dumps(probes))

    tokenizer = encoder.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(encoder.max_seq_length)
    tokenizer.save(str(target / "tokenizer.json"), pretty=False)

    graph_path = str(target / "model.onnx")
    torch.onnx.export(
        _UnpaddedEncoder(encoder).eval(),
        (torch.tensor([tokenizer.encode(_PROBE_TEXTS[0]).ids] * 2),),
        graph_path,
        input_names=["tokens"],
        dynamic_axes={"tokens": {0: "batch", 1: "length"}},
        dynamo=False,
        opset_version=20,  # The first with a Gelu node, which `quantize_encoder` rewrites.
    )
    del encoder
    # External weights are memory-mapped instead of read: most of a multilingual model is its
    # embedding table, of which a questionnaire accesses only a few pages.
    onnx.save(onnx.load(graph_path), graph_path, save_as_external_data=True, location="weights")
    (target / "weights").chmod(Path(graph_path).stat().st_mode)


if __name__ == "__main__":
    export_encoder(*map(Path, sys.argv[1:]))
