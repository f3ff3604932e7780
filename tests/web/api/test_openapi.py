import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    negative_data_rejection,
    response_schema_conformance,
    status_code_conformance,
)

from brokenly.service.actions.tokens import create_token
from brokenly.web.api.calls import ENDPOINTS
from brokenly.web.api.rate import RateLimit
from tests.support.api import mounted

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
    negative_data_rejection,
]
EXAMPLES = 20


@pytest.fixture
def address(db, settings, internet, listen):
    return listen(mounted(db, settings, rate=RateLimit(burst=10**6)))


def fuzz(operation, ids, headers):
    """The statuses of the answers to valid and invalid requests about things that exist."""
    statuses = set()
    takes_input = list(operation.query) or list(operation.body)
    modes = list(GenerationMode) if takes_input else [GenerationMode.POSITIVE]
    named = {parameter.name: ids[parameter.name] for parameter in operation.path_parameters}

    @settings(
        max_examples=EXAMPLES if takes_input else 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(operation.as_strategy(mode, path_parameters=named, headers=headers) for mode in modes))
    def attempt(case):
        statuses.add(case.call_and_validate(checks=CHECKS).status_code)

    attempt()
    return statuses


def test_the_running_api_keeps_to_its_document(address, db, account, ids):
    schema = schemathesis.openapi.from_url(f"{address}/openapi.json")
    schema.validate()
    headers = {"Authorization": f"Bearer {create_token(db, account.id, 'fuzzing')}"}
    # What deletes goes last, and the site last of all.
    for endpoint in sorted(ENDPOINTS, key=lambda e: (e.method == "DELETE", -len(e.path))):
        statuses = fuzz(schema[endpoint.path][endpoint.method], ids, headers)
        assert statuses.isdisjoint({401, 404, 429}), endpoint.path
        if endpoint.method == "GET":
            assert 200 in statuses, endpoint.path
