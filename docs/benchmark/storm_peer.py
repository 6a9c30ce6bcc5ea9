"""Print the exact value of a PRISM model: storm_peer.py FILE CONSTANTS PROPERTY METHOD.

Storm runs in exact mode, on models written for it with the roll inside the choice. They have half
the states of those that `export --to prism` writes.
"""

import sys

import stormpy


def main(path: str, constants: str, formula: str, method: str) -> None:
    model, _ = stormpy.instantiate_constants(stormpy.parse_prism_program(path), constants)
    query = stormpy.parse_property(formula, model)
    built = stormpy.build_model[stormpy.Rational](model, query)
    environment = stormpy.environments.default(built)
    environment.solver().min_max().method = getattr(stormpy.environments.MinMaxMethod, method)
    result = stormpy.model_checking(built, query, only_initial_states=True, environment=environment)
    print(result.get_value(built.initial_states[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
