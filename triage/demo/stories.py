"""What happens in the demo. Time is counted in nights before the last one, so it always ends today."""

from typing import NamedTuple

from triage.demo import messages

NIGHTS = 400
TERRAFORM_VARIANTS = ("GA", "Beta")
SPARK_SUITE = "org.apache.spark.deploy.yarn.YarnClusterSuite"


class Trouble(NamedTuple):
    message: str
    share: float  # of the nights from `first` to `last`
    first: int = NIGHTS
    last: int = 0
    seconds: float | None = None  # how long the failure takes, if not part of the usual time


class Script(NamedTuple):
    troubles: tuple[Trouble, ...] = ()
    minutes: float = 4  # a usual pass
    skipped_from: int = -1
    skip_reason: str = ""


TPU_CAPACITY_FIXED = 70
EMR_FIXED = 19
EMR_LIMIT_SECONDS = 600
ECS_FIRST, ECS_LAST = 13, 6
NETWORK_FIXED = 12
BUCKET_FIXED = 3
CREDENTIALS_OUTAGE = (27, 26)
VERSION_RETIRED = 22
# Trouble that comes or goes while the code stands still is the cloud's doing.
NO_NEW_COMMITS = (range(ECS_LAST - 1, ECS_FIRST + 2), range(VERSION_RETIRED, VERSION_RETIRED + 2))
# Four tests of this suite break together, under an old and vague error, when its Terraform is upgraded.
DNS_SUITE, TERRAFORM_UPGRADED = "dns", 1
CI_DOWN = (161, 160, 159)
COMPILE_ERROR_NIGHT = 17
SPARK_TIME_LIMIT = Trouble(messages.JENKINS_TIME_LIMIT, 0.12, first=90)

_tpu_drift = Trouble(messages.TPU_DRIFT, 0.35, first=50)
_quota = (Trouble(messages.CPU_QUOTA, 0.03, first=200, last=5), Trouble(messages.CPU_QUOTA, 0.8, first=4))
_no_containers = Trouble(messages.YARN_CONTAINERS, 0.25, first=140, seconds=185)


def _healthy(prefix: str, *names: str, minutes: float = 4) -> dict[str, Script]:
    return {prefix + name: Script(minutes=minutes) for name in names}


# The instance groups' own time decides whether they time out; see `results.py`.
EMR_GROUP_TESTS = ("TestAccEMRInstanceGroup_basic", "TestAccEMRInstanceGroup_instanceCount")

SUITES: dict[str, dict[str, Script]] = {
    "tpu": {
        "TestAccTPUNode_tpuNodeFullExample": Script(
            (
                Trouble(messages.TPU_CAPACITY, 1, first=310, last=235),
                Trouble(messages.TPU_CAPACITY, 0.2, first=234, last=TPU_CAPACITY_FIXED + 1),
                Trouble(messages.TPU_SERVICE_ERROR, 0.12, first=234, last=95),
                _tpu_drift._replace(first=130),
            ),
            minutes=9,
        ),
        "TestAccTPUNode_tpuNodeBasicExample": Script((_tpu_drift,), minutes=7),
        "TestAccTPUNode_tpuNodeBUpdateTensorFlowVersion": Script((_tpu_drift,), minutes=11),
        **_healthy("TestAccTPU", "TensorflowVersions_basic", "V2Vm_basic", "V2RuntimeVersions_basic"),
    },
    "emr": {
        **_healthy("", *EMR_GROUP_TESTS),
        **_healthy("TestAccEMR", "Cluster_basic", "Cluster_tags", "SecurityConfiguration_basic", minutes=7),
    },
    "ecs": {
        "TestAccECSService_basic": Script((Trouble(messages.ECS_PLACEMENT, 1, ECS_FIRST, ECS_LAST),)),
        "TestAccECSService_placementStrategy": Script(
            (Trouble(messages.ECS_PLACEMENT, 1, ECS_FIRST, ECS_LAST),)
        ),
        "TestAccECSCapacityProvider_basic": Script(
            (Trouble(messages.ECS_INSTANCES, 1, ECS_FIRST, ECS_LAST),)
        ),
        "TestAccECSCapacityProvider_spot": Script((Trouble(messages.ECS_SPOT, 1, ECS_FIRST, ECS_LAST),)),
        **_healthy("TestAccECS", "Cluster_basic", "TaskDefinition_basic", "TaskSet_basic", minutes=2),
    },
    "compute": {
        "TestAccComputeInstance_confidential": Script(_quota),
        "TestAccComputeInstanceGroupManager_update": Script(_quota),
        "TestAccComputeInstance_guestAccelerator": Script((Trouble(messages.GPU_STOCKOUT, 0.3, first=260),)),
        "TestAccComputeNetwork_legacy": Script(
            (
                Trouble(messages.NETWORK_IN_USE, 0.5, first=80, last=NETWORK_FIXED + 1),
                Trouble(messages.NETWORK_IN_USE, 1, first=1),
            )
        ),
        "TestAccComputeRegionNetworkEndpointGroup_regionNetworkEndpointGroupPscAttachmentExample": Script(
            (Trouble(messages.NETWORK_IN_USE, 0.15, first=340, last=200),)
        ),
        **_healthy("TestAccCompute", "Address_basic", "Disk_basic", "Disk_resize", "Firewall_basic"),
        **_healthy("TestAccCompute", "Image_basic", "Instance_basic", "Router_basic", "Subnetwork_basic"),
    },
    "container": {
        "TestAccContainerNodePool_autoscaling": Script((Trouble(messages.CLUSTER_CRASH, 1, first=0),), 16),
        "TestAccContainerCluster_withVersion": Script(
            (Trouble(messages.CLUSTER_VERSION, 1, first=VERSION_RETIRED),), 14
        ),
        "TestAccContainerCluster_withLoggingVariant": Script(
            (Trouble(messages.CLUSTER_DRIFT, 1, first=75, last=41),),
            minutes=15,
            skipped_from=40,
            skip_reason="Skipped until b/290114377 is fixed",
        ),
        **_healthy("TestAccContainer", "Cluster_basic", "Cluster_withAddons", "NodePool_basic", minutes=13),
    },
    "sql": {
        "TestAccSqlDatabaseInstance_replica": Script((Trouble(messages.SQL_HANG, 0.15, 170, 0, 2410),), 11),
        "TestAccSqlDatabaseInstance_pointInTimeRecovery": Script(
            (Trouble(messages.SQL_UNEXPLAINED, 0.2, 45),)
        ),
        **_healthy("TestAccSql", "Database_basic", "SslCert_basic", "User_mysql", "User_postgres", minutes=8),
    },
    "storage": {
        "TestAccStorageBucket_lifecycleRules": Script(
            (Trouble(messages.BUCKET_CHECK, 0.35, first=60, last=BUCKET_FIXED + 1),), minutes=1
        ),
        **_healthy("TestAccStorage", "Bucket_basic", "Bucket_cors", "Bucket_versioning", minutes=0.5),
        **_healthy("TestAccStorage", "HmacKey_basic", "Notification_basic", "Object_basic", minutes=0.5),
    },
    DNS_SUITE: {
        "TestAccDNSPolicy_basic": Script((Trouble(messages.BARE_APPLY, 0.2, first=120),), minutes=1),
        **{
            f"TestAccDNSRecordSet_{name}": Script(
                (Trouble(messages.BARE_APPLY, 1, first=TERRAFORM_UPGRADED),), 1
            )
            for name in ("basic", "nestedNS", "routingPolicy", "uppercaseMX")
        },
        **_healthy("TestAccDNS", "ManagedZone_basic", "ManagedZone_private", "Keys_basic", minutes=1),
    },
    SPARK_SUITE: {
        "run Spark in yarn-cluster mode": Script((_no_containers,), minutes=1),
        "run Python application in yarn-cluster mode": Script((_no_containers,), minutes=1),
        "run Spark in yarn-client mode": Script((Trouble(messages.YARN_NO_RESOURCES, 0.2, first=140),), 1),
        **_healthy(
            "", "monitor app using launcher library", "user class path first in client mode", minutes=1
        ),
    },
}
GOOGLE_SUITES = ("compute", "container", "sql", "storage")
