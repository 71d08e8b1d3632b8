import numpy as np


def define_function(source, name):
    scope = {"np": np}
    exec(source, scope)
    return scope[name]
