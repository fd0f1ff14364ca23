"""The only place that imports experta, which does not import cleanly on a current Python."""

import collections
import collections.abc
import logging

# Its pinned frozendict needs the long-gone collections.Mapping, and it calls logging.basicConfig(), which does nothing
# while the root logger has a handler.
_placeholder = logging.NullHandler()
logging.root.addHandler(_placeholder)
vars(collections)["Mapping"] = collections.abc.Mapping
try:
    from experta.abstract import Matcher, Strategy
    from experta.activation import Activation
    from experta.agenda import Agenda
    from experta.engine import KnowledgeEngine
    from experta.fact import Fact
    from experta.rule import Rule
finally:
    del vars(collections)["Mapping"]
    logging.root.removeHandler(_placeholder)

logging.getLogger("experta").setLevel(logging.WARNING)  # at INFO it logs every fact

__all__ = ["Activation", "Agenda", "Fact", "KnowledgeEngine", "Matcher", "Rule", "Strategy"]
