<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by gotestsum 1.8.2 with Go 1.26.3. Dates, properties and idle goroutines are removed. -->
<testsuites tests="10" failures="8" errors="0" time="140.887862">
	<testsuite tests="0" failures="0" time="0.000000" name="">
	</testsuite>
	<testsuite tests="0" failures="0" time="0.001000" name="example.com/provider/services/dns">
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/provider/services/dns [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="2" failures="2" time="0.080000" name="example.com/provider/services/emr">
		<testcase classname="example.com/provider/services/emr" name="TestAccCrash" time="0.050000">
			<failure message="Failed" type="">=== RUN   TestAccCrash&#xA;=== PAUSE TestAccCrash&#xA;=== CONT  TestAccCrash&#xA;--- FAIL: TestAccCrash (0.05s)&#xA;panic: assignment to entry in nil map [recovered, repanicked]&#xA;&#xA;goroutine 19 [running]:&#xA;testing.tRunner.func1.2({0x55a8c0, 0x6c8c10})&#xA;&#x9;testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;testing/testing.go:1977 +0x349&#xA;panic({0x55a8c0?, 0x6c8c10?})&#xA;&#x9;runtime/panic.go:860 +0x13a&#xA;example.com/provider/services/emr.TestAccCrash(0x38d827ca488?)&#xA;&#x9;example.com/provider/services/emr/a_test.go:4 +0x30&#xA;testing.tRunner(0x38d827ca488, 0x5931c0)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 1&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
		<testcase classname="example.com/provider/services/emr" name="TestAccBystander" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAccBystander&#xA;=== PAUSE TestAccBystander&#xA;=== CONT  TestAccBystander&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="2" failures="2" time="2.053000" name="example.com/provider/services/sql">
		<testcase classname="example.com/provider/services/sql" name="TestAccWaiting" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAccWaiting&#xA;=== PAUSE TestAccWaiting&#xA;</failure>
		</testcase>
		<testcase classname="example.com/provider/services/sql" name="TestAccSlow" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAccSlow&#xA;panic: test timed out after 2s&#xA;&#x9;running tests:&#xA;&#x9;&#x9;TestAccSlow (2s)&#xA;&#xA;goroutine 8 [running]:&#xA;testing.(*M).startAlarm.func1()&#xA;&#x9;testing/testing.go:2802 +0x354&#xA;created by time.goFunc&#xA;&#x9;time/sleep.go:215 +0x2d&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="6" failures="3" time="2.025000" name="example.com/provider/services/tpu">
		<testcase classname="example.com/provider/services/tpu" name="TestAccQuota" time="0.000000">
			<failure message="Failed" type="">=== ARTIFACTS TestAccQuota /build/_artifacts/712294871&#xA;    a_test.go:4: Error 403: Quota &#39;CPUS&#39; exceeded&#xA;--- FAIL: TestAccQuota (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/provider/services/tpu" name="TestAccQueued" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAccQueued&#xA;=== PAUSE TestAccQueued&#xA;</failure>
		</testcase>
		<testcase classname="example.com/provider/services/tpu" name="TestAccHung" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestAccHung&#xA;panic: test timed out after 2s&#xA;&#x9;running tests:&#xA;&#x9;&#x9;TestAccHung (2s)&#xA;&#xA;goroutine 19 [running]:&#xA;testing.(*M).startAlarm.func1()&#xA;&#x9;testing/testing.go:2802 +0x354&#xA;created by time.goFunc&#xA;&#x9;time/sleep.go:215 +0x2d&#xA;</failure>
		</testcase>
		<testcase classname="example.com/provider/services/tpu" name="TestAccGpu" time="0.000000">
			<skipped message="=== RUN   TestAccGpu&#xA;    a_test.go:5: needs a GPU&#xA;--- SKIP: TestAccGpu (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/provider/services/tpu" name="TestAccDone" time="0.000000"></testcase>
	</testsuite>
</testsuites>
