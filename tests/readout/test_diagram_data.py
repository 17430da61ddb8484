from ssud_core.analysis import exploration_of
from ssud_core.readout.diagram_data import explorer_data


def test_the_browser_gets_the_trees_that_exports_have(analysis):
    view = explorer_data(exploration_of(analysis))
    for k in range(11):
        for layer in range(1, 13):
            assert tuple(tuple(row[:2]) for row in view["trees"][k][layer - 1]) == analysis.tree(k=k, layer=layer).edges
    stabilities = {row[3] for layer in view["trees"][10] for row in layer}
    assert min(stabilities) < 0.75
    assert max(stabilities) == 1
    assert {row[3] for layer in view["trees"][0] for row in layer} == {None}
