"""The faults and healthy controls that are recorded, with what a right finding says of each."""
from dataclasses import dataclass, field

STOREFRONT, CATALOG, BILLING, PAYMENTS = "storefront", "catalog", "billing", "payments"


@dataclass(frozen=True)
class Fault:
    """A finding must blame `service`, name one of `names`, and give one of `mechanisms`."""
    kind: str
    switch: str
    service: str
    story: str
    names: tuple[str, ...]
    mechanisms: tuple[str, ...]
    one_pod: bool = False  # Its name is then the one that a finding must give.


@dataclass(frozen=True)
class Phase:
    faults: tuple[Fault, ...] = ()
    deploy: tuple[str, str] | None = None  # A service, and the version whose pods take over.
    seconds: float = 17
    rate: float = 8  # Requests a second.
    mix: tuple[int, int, int, int] = (3, 3, 2, 2)  # Stations, bikes, rentals, accounts.


@dataclass(frozen=True)
class Case:
    """What follows a first, healthy phase."""
    phases: list[Phase] = field(default_factory=lambda: [Phase()])

    @property
    def faults(self) -> list[Fault]:
        return list(dict.fromkeys(fault for phase in self.phases for fault in phase.faults))


VERSIONS = {STOREFRONT: "7.2.0", CATALOG: "2.14.1", BILLING: "5.0.3"}
NEW_STOREFRONT, NEW_CATALOG, NEW_BILLING = (STOREFRONT, "7.3.0"), (CATALOG, "2.15.0"), (BILLING, "5.1.0")

CPU, REPEATED, FAILING, WAITING, SLOW = ("cpu",), ("repeated_calls",), ("errors",), ("waiting",), ("slow_call",)

FUZZY = Fault("cpu_regression", "fuzzy-reviews", CATALOG, "drop_duplicates compares every pair of reviews with difflib",
              ("drop_duplicates",), CPU)
COUPONS = Fault("cpu_regression", "all-coupons", BILLING, "bestDiscount tries 25,000 coupons instead of 500",
                ("bestDiscount",), CPU)
FORMATS = Fault("cpu_regression", "price-formats", STOREFRONT, "formatPrices makes a number format for each price",
                ("formatPrices",), CPU)
PHOTOS = Fault("n_plus_one", "photos-one-by-one", CATALOG, "photos are read with a query for each bike",
               ("FROM photos",), REPEATED)
LINES = Fault("n_plus_one", "lines-one-by-one", BILLING, "lines are read with a query for each invoice",
              ("FROM lines",), REPEATED)
FRAUD = Fault("extra_query", "fraud-check", BILLING, "a third of the quotes also read the rider's disputes",
              ("FROM disputes",), ("extra_calls",))
SERIAL = Fault("parallel_to_sequential", "serial", STOREFRONT, "a bike's page makes its three calls one after another",
               ("/bikes/:id",), ("serial_calls",))
REFUSALS = Fault("errors_and_retries", "refusals", BILLING, "the payment provider refuses 65% of the calls, and billing tries again",
                 ("POST",), ("retries",))
HANGS = Fault("timeouts", "hangs", BILLING, "the payment provider leaves 40% of the calls to billing's timeout of 500 ms",
              ("POST",), ("timeout",))
COLUMN = Fault("error_burst", "missing-column", CATALOG, "the query for reviews names a column that does not exist",
               ("reviews",), FAILING)
NETWORK = Fault("slow_network", "slow-network", CATALOG, "bytes take 60 ms longer to reach one pod of two",
                (), ("network",), one_pod=True)
LEDGER = Fault("pool_exhaustion", "ledger-export", BILLING, "a job holds all database connections for 400 ms of every 550",
               ("pg-pool.connect",), WAITING)
REFRESH = Fault("lock_contention", "slow-refresh", CATALOG, "a thread holds the lock on availability for 250 ms of every 350",
                ("/stations/",), WAITING)
SITEMAP = Fault("blocked_event_loop", "sitemap", STOREFRONT, "a timer sorts the whole sitemap on the event loop",
                ("rebuildSitemap",), ("event_loop",))
KEYS = Fault("cache_collapse", "unstable-keys", CATALOG, "cache keys hold the time, so the hit rate falls from 90% to 0",
             ("cache.hit", "FROM specifications"), ("extra_calls",))
INVOICES = Fault("slow_query", "slow-invoices", BILLING, "the query for invoices takes 90 ms instead of 8",
                 ("FROM invoices",), SLOW)
PROVIDER = Fault("slow_dependency", "slow-payments", BILLING, "the payment provider answers 150 ms later",
                 ("POST",), SLOW)
ONE_POD = Fault("one_bad_pod", "fuzzy-reviews", CATALOG, "drop_duplicates uses difflib in one pod of two",
                (), CPU, one_pod=True)
CONTRACTS = Fault("one_tenant", "contract-terms", STOREFRONT, "checkContract is slow for riders on the corporate plan",
                  ("corporate",), CPU)
SEASONS = Fault("exception", "seasons", BILLING, "half of the quotes throw a TypeError, and no call fails",
                ("/quotes/",), FAILING)
LOOKUP = Fault("untraced_wait", "slow-lookup", CATALOG, "a bike's details wait 50 ms for something that has no span",
               ("/bikes/<int:bike>",), WAITING)

CASES = {
    "python-cpu-deploy": Case([Phase((FUZZY,), NEW_CATALOG)]),
    "python-cpu": Case([Phase((FUZZY,))]),
    "node-cpu-deploy": Case([Phase((COUPONS,), NEW_BILLING)]),
    "node-cpu": Case([Phase((FORMATS,))]),
    "python-n-plus-one": Case([Phase((PHOTOS,))]),
    "node-n-plus-one-deploy": Case([Phase((LINES,), NEW_BILLING)]),
    "extra-query": Case([Phase((FRAUD,))]),
    "serial-calls": Case([Phase((SERIAL,))]),
    "retries": Case([Phase((REFUSALS,))]),
    "timeouts": Case([Phase((HANGS,))]),
    "error-burst": Case([Phase((COLUMN,), seconds=6), Phase(seconds=11)]),
    "slow-network": Case([Phase((NETWORK,))]),
    "pool": Case([Phase((LEDGER,))]),
    "lock": Case([Phase((REFRESH,))]),
    "event-loop": Case([Phase((SITEMAP,))]),
    "cache": Case([Phase((KEYS,))]),
    "slow-query": Case([Phase((INVOICES,))]),
    "two-faults": Case([Phase((INVOICES, PHOTOS))]),
    "rolled-back": Case([Phase((COUPONS,), NEW_BILLING), Phase((), (BILLING, VERSIONS[BILLING]))]),
    "bad-rollback": Case([Phase((PHOTOS,), (CATALOG, "2.13.0"))]),
    "slow-provider": Case([Phase((PROVIDER,))]),
    "one-bad-pod": Case([Phase((ONE_POD,))]),
    "one-tenant": Case([Phase((CONTRACTS,))]),
    "exception": Case([Phase((SEASONS,))]),
    "untraced-wait": Case([Phase((LOOKUP,))]),
    "steady": Case(),
    "less-traffic": Case([Phase(rate=4)]),
    "more-traffic": Case([Phase(rate=16)]),
    "other-routes": Case([Phase(mix=(1, 2, 6, 1))]),
    "harmless-storefront-deploy": Case([Phase((), NEW_STOREFRONT)]),
    "harmless-catalog-deploy": Case([Phase((), NEW_CATALOG)]),
    "harmless-billing-deploy": Case([Phase((), NEW_BILLING)]),
}
