import torch

from umbrage.nn.table import Table, with_changes


def test_tuning_the_tokens_in_use_equals_tuning_the_whole_table():
    torch.manual_seed(0)
    vectors, batches = torch.randn(50, 4), [torch.tensor(ids) for ids in ([0, 7, 7], [49], [7, 3])]
    table, whole = (
        Table(vectors, {0, 3, 7, 49}),
        torch.nn.Embedding.from_pretrained(vectors.clone(), freeze=False),
    )
    for module in (table, whole):
        optimizer = torch.optim.Adam(module.parameters(), lr=0.1)
        for ids in batches:
            optimizer.zero_grad()
            module(ids).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(with_changes(vectors, table.state_dict()), whole.weight)
    torch.testing.assert_close(table(torch.arange(50)), whole.weight)
