import pytest

from tests.hosts.drivers import HOSTS


@pytest.fixture(params=HOSTS)
def host(request, home, repo):
    """Each real host in turn, pointed at the scripted model but not yet connected to mdmem."""
    return request.param(home, repo.root)
