from scipy.optimize import brentq

from tests.content.questions.keys.designs import compute_attenuation, make_shocks
from tests.content.questions.keys.registry import register


@register("tutorial-rotate")
def sum_correlated_estimates(first, second, correlation):
    return ([first, second] @ make_shocks(2, rho=correlation)).std()


@register("tutorial-horizons")
def calibrate_level_error(daily, weekly):
    def compute_mismatch(error_sd):
        return daily / compute_attenuation(1, error_sd, 1) - weekly / compute_attenuation(
            1, error_sd, 5
        )

    attenuation = compute_attenuation(1, brentq(compute_mismatch, 0, 5), 1)
    return daily / attenuation, attenuation
