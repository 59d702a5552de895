import pytest

from triage.classify import classify
from triage.classify.quotas import quota_facts

KEYS = ("quota", "limit", "usage", "requested")
# A message, then the quota's name and as many of its numbers as the message gives.
WORDINGS = {
    "Google": [
        ("Quota 'SSD_TOTAL_GB' exceeded.  Limit: 500.0 in region us-east1.", "SSD_TOTAL_GB", 500),
        ("Quota 'BackupsPerRegion' exhausted. Limit 1,000 in region us-east1", "BackupsPerRegion", 1000),
        (
            "Insufficient regional quota to satisfy request: resource "
            "\"CPUS\": request requires '12.0' and is "
            "short '6.0'. project has a quota of '8.0' with '6.0' available.",
            "CPUS",
            8,
            2,
            12,
        ),
        (
            "Insufficient 'DISKS_TOTAL_GB' quota. Requested 3000.0, available 2048.0.",
            "DISKS_TOTAL_GB",
            None,
            None,
            3000,
        ),
        ("Quota exceeded for quota metric 'Reads' and limit 'Reads per day' of service 'x'", "Reads"),
        ("Maximum number of service accounts on project reached", "service accounts"),
    ],
    "AWS": [
        ("The maximum number of rules per group has been reached.", "rules per group"),
        ("Subscriber limit exceeded: Only 10 tables can be created at once", "tables", 10),
        ("VpcLimitExceeded: The maximum number of VPCs has been reached.", "VPCs"),
        ("LimitExceeded: Cannot exceed quota for PoliciesPerRole: 10", "PoliciesPerRole", 10),
        ("You have requested more vCPU capacity than your current vCPU limit of 32 allows", "vCPU", 32),
        (
            "You have requested more instances (21) than your current instance limit of 20 allows",
            "instance",
            20,
            None,
            21,
        ),
        (
            "The account-level service limit 'ml.p3.2xlarge for training "
            "job usage' is 2 Instances, with current "
            "utilization of 2 Instances and a request delta of 1 Instances.",
            "ml.p3.2xlarge for training job usage",
            2,
            2,
            1,
        ),
        ("Performing this operation would exceed the limit of 5 NAT gateways", "NAT gateways", 5),
        ("TooManyBuckets: You have attempted to create more buckets than allowed", "Buckets"),
        ("DBSubnetGroupQuotaExceeded: status code: 400, request id: 1234", "DBSubnetGroup"),
    ],
    "Azure": [
        (
            "exceeding approved Total Regional Cores quota. Location: "
            "eastus, Current Limit: 10, Current Usage: 8, "
            "Additional Required: 4, (Minimum) New Limit Required: 12.",
            "Total Regional Cores",
            10,
            8,
            4,
        ),
        (
            r"without additional quota. \r\nCurrent Limit (Basic VMs): 0 "
            r"\r\nCurrent Usage: 0\r\nAmount required for "
            r"this deployment (Basic VMs): 1 \r\n(Minimum) New Limit that you should request: 1.",
            "Basic VMs",
            0,
            0,
            1,
        ),
        (
            "exceeding quota limits of Core. Maximum allowed: 4, Current in use: 4, Additional requested: 2.",
            "Core",
            4,
            4,
            2,
        ),
        (
            "Cannot create more than 0 Basic public IP addresses for this subscription",
            "Basic public IP addresses",
            0,
        ),
        ("This region has quota of 0 PremiumV2 instances for your subscription.", "PremiumV2 instances", 0),
        ("The Batch account quota for the subscription has been reached.", "Batch account"),
        (
            "Insufficient vcpu quota left for location westus. left vcpu quota 4, requested quota 6.",
            "vcpu",
            None,
            None,
            6,
        ),
    ],
    "Kubernetes": [
        ("exceeded quota: team, requested: pods=1, used: pods=10, limited: pods=10", "pods", 10, 10, 1),
        (
            "exceeded quota: team, requested: limits.cpu=500m,limits.memory=1Gi, used: limits.cpu=1800m,"
            "limits.memory=4Gi, limited: limits.cpu=2,limits.memory=4Gi",
            "limits.cpu",
            2,
            1.8,
            0.5,
        ),
        (
            "exceeded quota: q, requested: memory=1Gi, used: memory=0, limited: memory=512Mi",
            "memory",
            2**29,
            0,
            2**30,
        ),
    ],
    "OpenStack": [
        ("Quota exceeded for cores: Requested 8, but already used 16 of 20 cores", "cores", 20, 16, 8),
        ("Quota exceeded for resources: ['floatingip'].", "floatingip"),
        ("Maximum number of volumes allowed (10) exceeded for quota 'volumes'.", "volumes", 10),
        (
            "Requested volume exceeds allowed gigabytes quota. Requested "
            "80G, quota is 1000G and 960G has been "
            "consumed.",
            "gigabytes",
            1000,
            960,
            80,
        ),
    ],
    "Alibaba": [
        ("Code: QuotaExceeded.Eip Message: Elastic IP address quota exceeded", "Elastic IP address"),
        ("Code: QuotaExceeded.Vpc Message: The quota is used up.", "Vpc"),
    ],
    "Oracle": [
        (
            "400-LimitExceeded, The following service limits were exceeded: vcn-count. Request an increase",
            "vcn-count",
        ),
        (
            "QuotaExceeded: The following compartment quotas were exceeded: standard-e4-core-count",
            "standard-e4-core-count",
        ),
    ],
    "IBM": [
        (
            "Creating a new floating IP will put the user over quota. Allocated: 20, Requested: 1, Quota: 20",
            "floating IP",
            20,
            20,
            1,
        ),
    ],
    "others": [
        ("Quota limit compute.disks.count exceeded", "compute.disks.count"),
        ("Cannot create more than 400 GB of storage", "storage", 400),
        ("422 creating this/these droplet(s) will exceed your droplet limit", "droplet"),
        ("Error: server limit reached (resource_limit_exceeded)", "server"),
        (
            "quota exceeded(s): Quota of resource 'cp_servers_type_GP1_S' is exceeded (5/5)",
            "cp_servers_type_GP1_S",
            5,
            5,
        ),
        ("You have reached the limit of 3 free projects.", "free projects", 3),
    ],
    "no name": [
        ("Error 429: Quota exceeded.", None),
        ("ResourceLimitExceeded: Resource limit exceeded, status code: 400", None),
        ("RequestLimitExceeded: Request limit exceeded. Too many requests, rate limit exceeded", None),
    ],
}


@pytest.mark.parametrize(
    "case", [case for cases in WORDINGS.values() for case in cases], ids=lambda c: c[0][:40]
)
def test_a_quotas_name_and_numbers_are_read_in_each_clouds_words(case):
    text, *values = case
    assert quota_facts(text) == {
        key: value for key, value in zip(KEYS, values, strict=False) if value is not None
    }


@pytest.mark.parametrize(
    ("scope", "places"),
    [
        ("globally", {}),
        ("in region us-east1", {"region": "us-east1"}),
        ("in zone us-east1-b", {"region": "us-east1", "zone": "us-east1-b"}),
    ],
)
def test_a_quotas_place_is_where_it_applies_and_not_where_the_resource_is(scope, places):
    facts = classify(
        f"Error: creating zones/us-east1-b/disks/a: Quota 'DISKS' exceeded. Limit: 5.0 {scope}."
    ).facts
    assert facts == {"quota": "DISKS", "limit": 5} | places


@pytest.mark.parametrize("region", ["East US", "eastus", "EastUS"])
def test_an_azure_region_has_one_spelling(region):
    assert classify(f"SkuNotAvailable: No such size in location '{region}'").facts["region"] == "eastus"
