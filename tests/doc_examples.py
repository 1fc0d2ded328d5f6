"""The examples in the docs, which tests run."""

import re

from tests.conftest import ROOT


def example(page, language, index=0):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[index]
