import pytest
from msgspec.structs import replace

from umbrage.detection.bundle import SHIPPED_BUNDLE, Bundle, Exit, OnGroups
from umbrage.detection.engine import OnnxEngine
from umbrage.detection.reading import Reader

ON_A_GROUP = "Muslims live in our street too."
OTHERS = ["The bakery opens at nine.", f"{ON_A_GROUP} {'The bakery opens at nine. ' * 5}"]


@pytest.fixture(scope="module")
def toxicities():
    bundle = Bundle.open(SHIPPED_BUNDLE)
    manifest, engine = bundle.manifest, OnnxEngine(bundle)

    def read(*, settles, share=0.0, on_groups=None, details=False):
        def exits(count):
            return [Exit(clean_below=99 if settles else -99, toxic_above=99)] * count

        second = replace(manifest.second, exits=exits(2), shares={"toxic": share}, on_groups=on_groups)
        reader = Reader(Bundle(bundle.folder, replace(manifest, exits=exits(4), second=second)), engine)
        return [each.windows[0].toxicity for each in reader.read([ON_A_GROUP, *OTHERS], details=details)]

    return read


@pytest.mark.parametrize("details", [False, True])
def test_only_a_short_text_on_a_group_passes_every_exit_and_gets_its_own_share(toxicities, details):
    rule = OnGroups(most_tokens=20, named_above=3, share=0.8)
    settled, read_whole = toxicities(settles=True), toxicities(settles=False, share=0.8)
    assert all(a != b for a, b in zip(settled, read_whole, strict=True))
    assert toxicities(settles=True, on_groups=rule, details=details) == [read_whole[0], *settled[1:]]
