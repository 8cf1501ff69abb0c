"""scripts/slurm-campaign on a real Slurm. scripts/test-slurm runs this."""

import fcntl
import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster import Cluster, wait_until

BUILD = Path(os.environ["SPVMORPH_BUILD"]).resolve()
SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "slurm-campaign"
TOTAL_SECONDS = 20


def signatures(report):
    return {finding["signature"] for finding in report["findings"]}


class ArrayJobTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.cluster = Cluster(cls.folder)
        cls.cluster.environment["SPVMORPH"] = str(BUILD / "spvmorph")
        cls.addClassCleanup(cls.cluster.close)
        try:
            cls.cluster.start()
        except TimeoutError:
            for log in cls.folder.glob("*.log"):
                print(log.name, log.read_text(), sep="\n")
            raise

    def submit(self, options, *arguments):
        return self.cluster.run("sbatch", "--parsable", *options.split(), SCRIPT, *arguments)

    def log(self, task):
        return (self.folder / f"slurm-{task}.out").read_text()

    def report(self, *folders):
        """Empty until the campaigns have started."""
        result = subprocess.run([BUILD / "spvmorph", "report", "--json", *folders],
                                cwd=self.folder, capture_output=True, check=False)
        return json.loads(result.stdout or "{}")

    def assert_ended(self, task, *fields):
        wait_until(lambda: not self.cluster.jobs(), "the jobs to end")
        description = self.cluster.run("scontrol", "show", "job", task).split()
        for field in fields:
            self.assertIn(field, description, self.log(task))

    def test_a_requeued_task_resumes(self):
        tool = self.folder / "a tool's $name *"
        tool.symlink_to(BUILD / "tests" / "planted_target")
        job = self.submit("--array=1,3", "my out", "--total-time", f"{TOTAL_SECONDS}s",
                          "--minimize-time", "2s",
                          "--target", f"{shlex.quote(str(tool))} crash-a,crash-b {{in}} {{out}}")
        steady, requeued = "my out/shard-1", "my out/shard-3"
        wait_until(lambda: self.report(requeued).get("findings"), "a finding")
        before = self.report(requeued)
        self.cluster.run("scontrol", "requeue", f"{job}_3")
        with open(self.folder / requeued / "campaign.lock", "w") as lock:
            # As if the old run's node had died, and its lock lingered.
            fcntl.lockf(lock, fcntl.LOCK_EX)
            stopped = self.report(requeued)
            wait_until(lambda: "trying again" in self.log(f"{job}_3"), "the task to run again")
        self.assert_ended(f"{job}_1", "JobState=COMPLETED", "Restarts=0")
        self.assert_ended(f"{job}_3", "JobState=COMPLETED", "Restarts=1")

        after = self.report(requeued)
        self.assertIn("resuming", self.log(f"{job}_3"))
        self.assertLessEqual(signatures(before), signatures(after))
        self.assertGreater(after["variants"], stopped["variants"])
        self.assertGreaterEqual(after["seconds"], TOTAL_SECONDS)
        self.assertEqual(after["ourFaults"], [])

        shards = [self.report(steady), after]
        merged = self.report(steady, requeued)
        self.assertEqual(merged["variants"], sum(shard["variants"] for shard in shards))
        self.assertEqual(signatures(merged), signatures(shards[0]) | signatures(shards[1]))
        self.assertEqual(len(merged["findings"]), 2)
        self.assertEqual(sum(finding["count"] for finding in merged["findings"]),
                         sum(finding["count"] for shard in shards for finding in shard["findings"]))
        for finding in merged["findings"]:
            self.assertTrue((self.folder / finding["path"] / "variant.spv").exists())

    def test_a_task_ends_before_its_time_limit(self):
        job = self.submit("--array=0 --time=1", "endless", "--target", "sh -c 'sleep 0.5' {in}")
        self.assert_ended(f"{job}_0", "JobState=COMPLETED")
        self.assertIn("before the job's time limit", self.log(f"{job}_0"))

    def test_bad_options_fail_at_once(self):
        job = self.submit("--array=0", "never", "--tyme", "1s")
        self.assert_ended(f"{job}_0", "JobState=FAILED", "ExitCode=2:0")
        self.assertNotIn("trying again", self.log(f"{job}_0"))


if __name__ == "__main__":
    unittest.main()
