import errno

import pytest

from runners._files import is_full_disk, writing


@pytest.mark.parametrize("named", [(), ("draft",)])
def test_the_error_names_the_file_that_the_user_knows(named):
    with pytest.raises(OSError) as raised, writing("tour.svg"):
        raise OSError(errno.ENOSPC, "No space left on device", *named)
    assert raised.value.filename == "tour.svg"
    assert is_full_disk(raised.value)
