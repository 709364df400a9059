import pytest

from hinkit import InputError
from hinkit.settings import NonNegative, Settings


class Rates(Settings, frozen=True):
    rate: NonNegative = 0.1


@pytest.mark.parametrize("value", ["inf", float("inf")])
def test_a_number_that_could_not_be_saved_is_refused(value):
    with pytest.raises(InputError, match="Use a finite number"):
        Rates.build({"rate": value})
