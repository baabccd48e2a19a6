import numpy as np
import pytest

from lessons_core import data


@pytest.mark.parametrize(
    ("table", "names", "dtype"),
    [
        ("penguins", ["body_mass_g", "bill_length_mm"], float),
        ("penguins", ["species"], str),
        ("earthquakes", ["year", "count"], int),
    ],
)
def test_columns_agree_with_pandas(table, names, dtype):
    expected = getattr(data, table)()[names].to_numpy(dtype)
    np.testing.assert_array_equal(data.columns(table, *names, dtype=dtype), expected)
