from tests.content.questions.keys.designs import compute_pair_variances
from tests.content.questions.keys.registry import register
from tests.content.questions.keys.solvers import compute_vif

register("collinearity-hidden")(compute_vif)


@register("collinearity-days")
def compute_sample_sizes(rho, target):
    return compute_pair_variances(rho)[:2] / target**2


@register("collinearity-negative")
def compare_contrasts(rho):
    one, of_sum, of_difference = compute_pair_variances(rho)
    return {
        "The sum": of_sum < min(one, of_difference),
        "The beta with": one < min(of_sum, of_difference),
        "The difference": of_difference < min(one, of_sum),
        "does not inflate": one <= compute_pair_variances(0)[0],
    }
