import json

import pytest

from umbrage import BundleError, Detector
from umbrage.detection.bundle import MANIFEST_FILE, SHIPPED_BUNDLE, read_manifest


@pytest.fixture
def folder(tmp_path):
    for path in SHIPPED_BUNDLE.iterdir():
        (tmp_path / path.name).symlink_to(path)
    return tmp_path


def overwrite(path, change):
    content = change(path.read_bytes())
    path.unlink()
    path.write_bytes(content)


def change_manifest(folder, **values):
    overwrite(folder / MANIFEST_FILE, lambda content: json.dumps(json.loads(content) | values).encode())


@pytest.mark.parametrize("name", read_manifest(SHIPPED_BUNDLE).files)
def test_a_changed_byte_in_any_file_is_refused(folder, name):
    overwrite(folder / name, lambda content: content[:-1] + bytes([content[-1] ^ 1]))
    with pytest.raises(BundleError, match=f"damaged: {name} does not match"):
        Detector(folder)


def test_a_missing_file_is_named(folder):
    (folder / "stage-0.onnx").unlink()
    with pytest.raises(BundleError, match=r"stage-0\.onnx is missing"):
        Detector(folder)


def test_a_newer_format_is_refused_whatever_else_it_holds(folder):
    change_manifest(folder, format_version=99, exits="anything")
    with pytest.raises(BundleError, match=r"newer format 99.*Upgrade"):
        Detector(folder)


@pytest.mark.parametrize("values", [{"window": "long"}, {"window": 8}, {"categories": ["spam"]}])
def test_a_manifest_with_a_wrong_value_is_refused(folder, values):
    change_manifest(folder, **values)
    with pytest.raises(BundleError, match=r"damaged: manifest\.json"):
        Detector(folder)


def test_a_cut_manifest_is_refused(folder):
    overwrite(folder / MANIFEST_FILE, lambda content: content[:50])
    with pytest.raises(BundleError, match=r"damaged: manifest\.json"):
        Detector(folder)


def test_another_folder_is_no_bundle(tmp_path):
    with pytest.raises(BundleError, match="not a model folder"):
        Detector(tmp_path / "absent")


def test_a_bundle_without_a_head_makes_nothing_up(folder):
    change_manifest(folder, heads=[], categories=[])
    analysis = Detector(folder).analyze("You are a stupid idiot.")
    assert analysis.toxic
    assert (analysis.targeted, analysis.target_type, analysis.intensity) == (None, None, None)
    assert (analysis.categories, analysis.targets, analysis.spans) == ({}, (), ())
