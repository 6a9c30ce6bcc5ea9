"""Every method, in the order in which the planner tries them. A new method is one more line."""

from symbolic.engine.planner import Method

ONE_INDEX = "equations.recurrence:recurrences"
LOOPS = "equations.loops:flows"
SUMMED = "equations.loops:summed_flows"
LISTED = "equations.listing:listings"
ONE_CHOICE = "equations.stopping_problem:stopping_problems"
DECISIONS = "equations.decisions:decisions"
HORIZON = "equations.horizon:horizons"
WALKS = "equations.walks:walks"
LATTICE = "equations.lattice:lattices"
WORK_LIST = "equations.work_list:work_lists"

GUESS = "a guess"
WALK = Method("a walk to an edge", "formulas", "methods.walks.solver:solve", WALKS, 1)
METHODS = (
    Method("order statistics", "value", "methods.values:by_order_statistics"),
    Method("a small table", "value", "methods.values:by_small_table"),
    Method("pools face by face", "value", "methods.reductions:by_faces"),
    Method("summaries of lists", "value", "methods.reductions:by_summaries"),
    Method("capped counts", "value", "methods.reductions:by_capping"),
    Method("a hazard rate", "value", "methods.values:by_hazard_rate"),
    Method("independent rounds", "value", "methods.reductions:by_independent_rounds"),
    Method("a formula for large sizes", "value", "methods.values:by_formula"),
    Method("formulas for the tail", "value", "methods.values:by_tail"),
    Method("a table for a proof", "value", "methods.values:by_provable_table"),
    Method("affine variables", "value", "methods.reductions:by_affine_variables"),
    Method("symmetry", "value", "methods.reductions:by_symmetry"),
    Method("a modest table", "value", "methods.values:by_modest_table"),
    Method("arrays", "value", "methods.values:by_arrays"),
    Method("symmetry among options", "value", "methods.reductions:by_symmetry_with_choices"),
    Method("fused rolls", "value", "methods.reductions:by_fusing"),
    Method("stages", "value", "methods.values:by_stages"),
    Method("a table", "value", "methods.values:by_table"),
    Method("a hazard rate", "law", "methods.laws:by_hazard_rate"),
    Method("the solved game", "law", "methods.laws:by_solving"),
    Method("optimal stopping", "formulas", "methods.optimal_stopping:solve", ONE_CHOICE),
    Method("a hazard rate", "formulas", "methods.hazard.formulas:solve", ONE_INDEX),
    Method("templates", "formulas", "methods.templates.solver:solve", LOOPS, 1),
    Method("a record", "formulas", "methods.templates.records:solve", SUMMED, 1),
    Method("an equal game", "formulas", "methods.rewriting:solve", symbols=1),
    Method("a first-order recurrence", "formulas", "methods.first_order:solve", ONE_INDEX, 1),
    Method("a work list", "formulas", "methods.work_list:solve", WORK_LIST, 1),
    Method("a guessed template", "formulas", "methods.templates.solver:by_guessing", LOOPS, 1),
    Method("paths on a lattice", "formulas", "methods.lattice.solver:solve", LATTICE, 1),
    Method("backward induction", "formulas", "methods.backward_induction:solve", HORIZON, 1),
    Method("policy iteration", "formulas", "methods.policy_iteration:solve", DECISIONS, 1),
    Method("a finite system", "formulas", "methods.finite_system:solve", LISTED, 1),
    WALK,
    Method(GUESS, "formulas", "methods.guess:derive_fit", symbols=1),
    Method("a hazard rate", "hazard", "methods.expansions:hazard_rate", symbols=1),
    Method("scaled rounds", "expansions", "methods.expansions:by_scaling", needs="hazard"),
    Method("the first rounds", "expansions", "methods.expansions:by_first_rounds", needs="hazard"),
    Method("summed hazards", "expansions", "methods.expansions:by_summing", needs="hazard"),
    Method("a closed form", "expansions", "methods.expansions:by_closed_form", symbols=1),
)  # fmt: skip
