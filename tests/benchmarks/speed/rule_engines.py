"""One chain of rules on four engines, in process. Each gives a function from a patient to the rules that held."""

import json
import time
from itertools import cycle, pairwise
from statistics import median

import clips
import zen

from epicrisis import load
from epicrisis.engine._experta import Fact, KnowledgeEngine, Rule
from tests.benchmarks.speed.workloads import chain, chain_patients, write_chain

ROUNDS = 31


def epicrisis(length, scratch, copies=1):
    folder = write_chain(scratch / f"chain_{length}_{copies}", length)
    packs = cycle([load(folder) for _ in range(copies)])
    # A Decision builds its findings when they are first read.
    return lambda patient: next(packs).decide(patient).findings.values(), lambda found: sum(
        each.value for each in found
    )


def experta(length):
    """Written as its manual would have it, on one engine that is reset for each patient. It explains nothing."""

    from experta import P  # it imports only after our own module has prepared the way

    def rule(name, before, measure, limit):
        patterns = [Fact(**{measure: P(lambda value: value > limit)}), *([Fact(held=before)] if before else [])]
        return Rule(*patterns)(lambda engine: engine.declare(Fact(held=name)))

    engine = type("Chain", (KnowledgeEngine,), {each[0]: rule(*each) for each in chain(length)})()

    def decide(patient):
        engine.reset()
        engine.declare(Fact(**patient))
        engine.run()
        return engine.facts

    return decide, lambda facts: sum("held" in fact for fact in facts.values())


def zen_engine(length):
    """A decision table for each rule, each feeding the next, with the trace on."""
    nodes = [{"id": "in", "name": "in", "type": "inputNode"}]
    for name, before, measure, limit in chain(length):
        tests = {measure: f"> {limit}"} | ({before: "true"} if before else {})
        table = {
            "hitPolicy": "first",
            "passThrough": True,
            "inputs": [{"id": field, "name": field, "field": field} for field in tests],
            "outputs": [{"id": name, "name": name, "field": name}],
            "rules": [
                {"_id": "holds", **tests, name: "true"},
                {"_id": "else", **dict.fromkeys(tests, ""), name: "false"},
            ],
        }
        nodes.append({"id": name, "name": name, "type": "decisionTableNode", "content": table})
    nodes.append({"id": "out", "name": "out", "type": "outputNode"})
    edges = [{"id": to["id"], "sourceId": at["id"], "targetId": to["id"]} for at, to in pairwise(nodes)]
    graph = zen.ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))
    return (
        lambda patient: graph.evaluate(patient, {"trace": True}),
        lambda answer: sum(value is True for value in answer["result"].values()),
    )


def clipspy(length):
    """It explains nothing."""
    environment = clips.Environment()
    slots = " ".join(f"(slot {measure})" for measure in chain_patients()[0])
    environment.build(f"(deftemplate patient {slots})")
    for name, before, measure, limit in chain(length):
        earlier = f"(held {before})" if before else ""
        environment.build(
            f"(defrule {name} {earlier} (patient ({measure} ?v&:(> ?v {limit}))) => (assert (held {name})))"
        )
    template = environment.find_template("patient")

    def decide(patient):
        environment.reset()
        template.assert_fact(**patient)
        return environment.run()

    return decide, int


def measure(scratch):
    """Microseconds of CPU a decision: the median of rounds in which the engines take turns."""
    engines = {
        "30 rules": (30, 200, epicrisis(30, scratch)),
        "100 rules": (100, 60, epicrisis(100, scratch)),
        "100 rules, ten packs": (100, 200, epicrisis(100, scratch, copies=10)),
        "1,000 rules": (1000, 20, epicrisis(1000, scratch)),
        "experta": (30, 10, experta(30)),
        "zen-engine": (30, 100, zen_engine(30)),
        "clipspy": (30, 200, clipspy(30)),
    }
    patients, times = chain_patients(), {name: [] for name in engines}
    for length, _, (decide, held) in engines.values():
        assert held(decide(patients[0])) == length
    for _ in range(ROUNDS):
        for name, (_, count, (decide, _)) in engines.items():
            decide(patients[-1])  # the other engines have emptied the processor's caches
            start = time.process_time()
            for patient in patients[:count]:
                decide(patient)
            times[name].append((time.process_time() - start) / count * 1e6)
    return {name: median(each) for name, each in times.items()}
