import pytest

from curator import Entity
from curator.analysis.descriptions import Describer
from curator.analysis.titles import distinct_titles


@pytest.mark.parametrize(
    "places",
    [
        {"/srv/east/data.csv": "east/", "/srv/west/data.csv": "west/"},
        {"/srv/east/out/data.csv": "east/out/", "/srv/west/out/data.csv": "west/out/"},
        {"/east/a/b/out/data.csv": "east/…/out/", "/west/a/b/out/data.csv": "west/…/out/"},
        {"out/data.csv": "out/", "/out/data.csv": "/out/", "/a/out/data.csv": "a/out/"},
        {r"C:\out\data.csv": "C:\\out\\", r"D:\out\data.csv": "D:\\out\\"},
        {"s3://logs/data.csv": "s3://logs/", "gs://logs/data.csv": "gs://logs/"},
        {"/srv/a/out/data.csv": "out/", "/srv/b/out/other.csv": "out/", "data.csv": ""},
    ],
)
def test_a_place_reaches_back_to_the_folder_that_differs(places):
    files = [Entity.version(path, f"sha256:{digit * 64}") for path in places for digit in "01"]
    titles = distinct_titles(files, Describer(set(), None))
    assert [titles[file.id][1] for file in files] == [places[file.label] for file in files]
