"""Failures that several test files share."""

TPU_STOCKOUT = (
    "Error: Error waiting to create Node: Error waiting for Creating Node: Error code 8, message: There is "
    'no more capacity in the zone "us-central1-b"; you can try in another zone'
)
TPU_SERVICE_ERROR = (
    "Error: Error waiting to create Node: Error waiting for Creating Node: Error code 3, message: "
    "Cloud TPU was unable to complete the operation. Please try again"
)
TPU_DRIFT = """\
=== RUN   TestAccTPUNode_tpuNodeFullExample
    node_test.go:40: Step 1/2 error: After applying this test step, the plan was not empty.
        stdout:

        Terraform will perform the following actions:

          # google_tpu_node.tpu will be updated in-place
          ~ resource "google_tpu_node" "tpu" {
                id                 = "projects/ci/locations/us-central1-b/nodes/tf-test-a1b2c3"
              ~ tensorflow_version = "1.15.3" -> "1.15.4"
                # (9 unchanged attributes hidden)
            }

        Plan: 0 to add, 1 to change, 0 to destroy.
--- FAIL: TestAccTPUNode_tpuNodeFullExample (412.10s)
"""
EMR_TIMEOUT = (
    "Error: error waiting for EMR Instance Group (ig-1ABCDEF234) creation: timeout while waiting for state "
    "to become 'RUNNING' (last state: 'RESIZING', timeout: 10m0s)"
)
ECS_PLACEMENT = (
    "service tf-acc-test-81723 was unable to place a task because no container instance met all of its "
    "requirements. The closest matching container-instance 0a1b2c3d has insufficient memory available."
)
EC2_STOCKOUT = (
    "Error: creating EC2 Instance: operation error EC2: RunInstances, https response error StatusCode: 500, "
    "RequestID: 0a1b2c3d-1111-2222-3333-444455556666, api error InsufficientInstanceCapacity: We "
    "currently do not have sufficient m5.large capacity in the Availability Zone you requested (us-west-2a)."
)
SPOT_PRICE = (
    "Error: requesting spot instances: SpotMaxPriceTooLow: Your Spot request price of 0.01 is lower than the "
    "minimum required Spot request fulfillment price of 0.03."
)
YARN_NO_RESOURCES = (
    "23/03/01 02:10:11 WARN YarnScheduler: Initial job has not accepted any resources; check the UI"
)
JENKINS_TIME_LIMIT = "Build timed out (after 120 minutes). Marking the build as failed."
CLEANUP_ERROR = """\
    testing_new.go:90: Error running post-test destroy, there may be dangling resources: exit status 1

        Error: Error deleting Network: googleapi: Error 429: Quota 'DELETES' exceeded
"""
