import pytest

from kgembed.core.errors import InputError
from kgembed.evaluation.sets import Item, read_sets


@pytest.mark.parametrize(
    "content",
    [
        "score,word1,word2\n7.5,cup,mug\n1,cup,sky\n",
        "score,word2,word1,note\n7.5,mug,cup,x\n1,sky,cup,y\n",
        "Word 1;Similarity;Word 2\ncup;7,5;mug\ncup;1;sky\n",
        "id\tword1\tword2\tpos\trating\n17\tcup\tmug\tn\t7.5\n4\tcup\tsky\tn\t1\n",
    ],
)
def test_header_selects_word_and_rating_columns(tmp_path, content):
    (tmp_path / "rated.csv").write_text(content)
    [test_set] = read_sets(tmp_path / "rated.csv")
    assert test_set.task == "similarity"
    assert test_set.items == [Item(("cup", "mug"), 7.5), Item(("cup", "sky"), 1)]


def test_leading_numbers_need_a_header(tmp_path):
    (tmp_path / "rated.csv").write_text("17,cup,mug\n4,cup,sky\n")
    with pytest.raises(InputError, match="a header row that calls the columns"):
        read_sets(tmp_path / "rated.csv")
