import onnxruntime
import pytest
import torch
from torch.nn import functional

from umbrage.detection.syntax.arcs import decode_tree
from umbrage.detection.syntax.trees import ROOT, Tree
from umbrage.nn.parser import ParserHead, parser_loss
from umbrage.papers.tree_labels import tree_labels

OFFSETS = [(0, 3), (3, 7), (7, 12), (12, 16), (16, 18)]
TREE = Tree([(0, 3), (4, 12), (13, 16), (16, 17), (17, 18)], [1, ROOT, 1, 2, 2])
MASK = torch.ones(1, 7, dtype=torch.bool)


@pytest.fixture
def head():
    torch.manual_seed(0)
    return ParserHead(inputs=16, width=32).eval()


def labels(padding=0):
    known = torch.from_numpy(tree_labels(TREE.words, TREE.heads, OFFSETS))
    return functional.pad(known, (0, 0, 1, 1 + padding), value=torch.nan)[None]


def test_it_learns_a_tree(head):
    hidden, optimizer = torch.randn(1, 7, 16), torch.optim.Adam(head.parameters(), 0.01)
    for _ in range(40):
        optimizer.zero_grad()
        parser_loss(head(hidden, MASK)[1], MASK, labels()).sum().backward()
        optimizer.step()
    features = head(hidden, None)[1][0].detach().numpy()
    assert decode_tree(features, OFFSETS, TREE.words) == TREE
    assert decode_tree(features, OFFSETS) == Tree([(0, 3), (3, 12), (12, 16), (16, 18)], [1, ROOT, 1, 2])


def test_padding_and_unlabelled_rows_add_nothing_to_the_loss(head):
    hidden, mask = torch.randn(2, 10, 16), torch.arange(10) < torch.tensor([[7], [10]])
    both = torch.cat([labels(3), torch.full((1, 10, 2), torch.nan)])
    padded = parser_loss(head(hidden, mask)[1], mask, both)
    alone = parser_loss(head(hidden[:1, :7], MASK)[1], MASK, labels())
    assert padded.tolist() == pytest.approx([alone.item(), 0])
    padded.sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in head.parameters())


def test_a_head_that_was_cut_off_is_not_learnt(head):
    tokens, cut = head(torch.randn(1, 7, 16), MASK)[1], labels()
    cut[0, 1, 1] = 40
    assert 0 < parser_loss(tokens, MASK, cut) < parser_loss(tokens, MASK, labels())


def test_the_exported_head_agrees(head):
    axes = {0: torch.export.Dim("rows"), 1: torch.export.Dim("tokens")}
    program = torch.onnx.export(
        head, (torch.zeros(3, 11, 16), None), dynamic_shapes=(axes, None), opset_version=20, optimize=False,
        verbose=False,
    )  # fmt: skip
    assert set(program.model.graph.initializers) == set(head.state_dict())
    hidden = torch.randn(2, 7, 16)
    session = onnxruntime.InferenceSession(program.model_proto.SerializeToString())
    exported = session.run(None, {"hidden": hidden.numpy()})
    torch.testing.assert_close(tuple(map(torch.from_numpy, exported)), head(hidden, None))
