"""The demo's failure texts, in the tools' own wording. `{id}` differs every time, as it does in real logs."""

from random import Random

STEP = "    resource_test.go:41: Step 1/2 error: Error running apply: exit status 1\n\n"


def filled_in(message: str, random: Random) -> str:
    name = f"{random.getrandbits(48):012x}"
    return message.format(id=name, ID=name.upper(), number=random.randrange(10**12, 10**13))


def _drift(resource: str, attribute: str, before: str, after: str) -> str:
    return (
        "    resource_test.go:41: Step 1/2 error: After applying this test step, the plan was not empty.\n"
        "        stdout:\n\n"
        "        Terraform will perform the following actions:\n\n"
        f"          # {resource}.test will be updated in-place\n"
        f'          ~ resource "{resource}" "test" {{{{\n'
        '                name = "tf-test-{id}"\n'
        f'              ~ {attribute} = "{before}" -> "{after}"\n'
        "            }}\n\n"
        "        Plan: 0 to add, 1 to change, 0 to destroy."
    )


BARE_APPLY = STEP + "Error: the apply of tf-test-{id} did not complete"
TPU_CAPACITY = (
    STEP + "Error: Error waiting to create Node: Error waiting for Creating Node: Error code 8, message: "
    'There is no more capacity in the zone "us-central1-b"; you can try in another zone where Cloud TPU '
    "Nodes are offered [EID: 0x{id}]"
)
TPU_SERVICE_ERROR = (
    STEP + "Error: Error waiting to create Node: Error waiting for Creating Node: Error code 3, message: "
    "Cloud TPU was unable to complete the operation. Please try again [EID: 0x{id}]"
)
TPU_DRIFT = _drift("google_tpu_node", "tensorflow_version", "1.15.3", "1.15.4")

EMR_TIMEOUT = (
    STEP + "Error: error waiting for EMR Instance Group (ig-{ID}) creation: timeout while waiting for state "
    "to become 'RUNNING' (last state: 'RESIZING', timeout: 10m0s)\n\n"
    "    testing_new.go:91: Error running post-test destroy, there may be dangling resources: exit status 1"
)

ECS_PLACEMENT = (
    STEP + "Error: waiting for ECS Service (tf-acc-test-{id}) create: service tf-acc-test-{id} was unable to "
    "place a task because no container instance met all of its requirements."
)
ECS_INSTANCES = (
    STEP + "Error: creating EC2 Instance: InsufficientInstanceCapacity: We currently do not have sufficient "
    "c5.large capacity in the Availability Zone you requested (us-west-2a).\n"
    "\tstatus code: 500, request id: {id}"
)
ECS_SPOT = (
    STEP
    + "Error: requesting EC2 Spot Instance: SpotMaxPriceTooLow: Your Spot request price of 0.03 is lower "
    "than the minimum required Spot request fulfillment price of 0.0412."
)

YARN_CONTAINERS = (
    "org.scalatest.exceptions.TestFailedDueToTimeoutException: The code passed to eventually never "
    "returned normally. Attempted 180 times over 3.0 minutes. Last failure message: "
    "Application application_{number}_0007 is ACCEPTED: waiting for AM container to be allocated, "
    "launched and register with RM.\n"
    "\tat org.apache.spark.deploy.yarn.BaseYarnClusterSuite.runSpark(BaseYarnClusterSuite.scala:189)"
)
YARN_NO_RESOURCES = (
    "WARN YarnScheduler: Initial job has not accepted any resources; check your cluster UI to ensure that "
    "workers are registered and have sufficient resources"
)
JENKINS_TIME_LIMIT = "Build timed out (after 240 minutes). Marking the build as aborted."

CPU_QUOTA = (
    STEP + "Error: Error waiting for instance to create: Quota 'N2_CPUS' exceeded.  Limit: 24.0 in region "
    "us-central1."
)
GPU_STOCKOUT = (
    STEP + "Error: Error waiting for instance to create: The zone 'projects/tf-test-{id}/zones/us-east1-d' "
    "does not have enough resources available to fulfill the request. A a2-highgpu-1g VM instance is "
    "currently unavailable in the us-east1-d zone."
)
NETWORK_IN_USE = (
    "    testing_new.go:91: Error running post-test destroy, there may be dangling resources: "
    "exit status 1\n\n"
    "Error: Error waiting for Deleting Network: The network resource "
    "'projects/ci/global/networks/tf-test-{id}' "
    "is already being used by 'projects/ci/global/firewalls/tf-test-{id}'"
)
CLUSTER_CRASH = (
    "panic: runtime error: invalid memory address or nil pointer dereference\n"
    "[signal SIGSEGV: segmentation violation code=0x1 addr=0x18 pc=0x{id}]\n\n"
    "goroutine 412 [running]:\n"
    "example.com/provider/services/container.flattenNodePoolAutoscaling(0x0)\n"
    "\t/src/services/container/node_pool.go:1184 +0x1c"
)
CLUSTER_VERSION = STEP + 'Error: googleapi: Error 400: Master version "1.27" is unsupported., badRequest'
CLUSTER_DRIFT = _drift("google_container_cluster", "logging_variant", "DEFAULT", "MAX_THROUGHPUT")
SQL_HANG = (
    STEP + "Error: Error waiting for Create Instance: timeout while waiting for state to become 'DONE' "
    "(last state: 'PENDING', timeout: 40m0s)\n\n  with google_sql_database_instance.replica,"
)
SQL_UNEXPLAINED = "    replica_test.go:77: the ledger for shard {number} looks odd"
BUCKET_CHECK = (
    "    bucket_test.go:58: Step 2/3 error: Check failed: Check 2/4 error: google_storage_bucket.test: "
    'Attribute \'lifecycle_rule.#\' expected "2", got "1"'
)
EXPIRED_KEY = (
    STEP + "Error: googleapi: Error 401: Request had invalid authentication credentials. Expected OAuth 2 "
    "access token, login cookie or other valid authentication credential., authError"
)
COMPILE_ERROR = (
    "services/storage/bucket.go:212:9: undefined: flattenSoftDelete\n"
    "FAIL\texample.com/provider/services/storage [build failed]"
)
