import sys

import pomcheck
from distributed import Client


def conjecture(q: pomcheck.Quantities) -> pomcheck.Truth:
    return q.prediction_error(1) <= q.belief_error(1)


with Client(sys.argv[1]) as client:
    cluster = pomcheck.Dask(client)
    found = pomcheck.refute(conjecture, random=400, budget=600, on=cluster)
    print(found.verdict, found.instances)
    table = pomcheck.sweep("lock", over={"p": [0.1, 0.2]}, show="alpha", on=cluster)
    print(table.to_csv(), end="")
