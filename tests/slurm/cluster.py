"""A one-node Slurm on loopback, which shares no file, key, socket or port with the system's."""

import getpass
import ipaddress
import os
import socket
import subprocess
import time
from contextlib import ExitStack

CONFIGURATION = """
ClusterName=spvmorph
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
# A requeued job waits until its old credential has expired.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
CredType=cred/munge
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} seconds for {what}")
        time.sleep(0.5)


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, \
            socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


def stop(daemon):
    daemon.terminate()
    try:
        daemon.wait(20)
    except subprocess.TimeoutExpired:
        daemon.kill()
        daemon.wait()


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("SLURM", "SBATCH", "SCANCEL", "SQUEUE"))}
        self.environment["SLURM_CONF"] = str(folder / "slurm.conf")

    def start(self):
        # Slurm's daemons listen either everywhere or at the address of the host's name.
        host = socket.gethostname()
        if not ipaddress.ip_address(socket.gethostbyname(host)).is_loopback:
            raise RuntimeError(f"{host} must be a loopback address in /etc/hosts")
        folder = self.folder
        controller_port, node_port = free_ports()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=host.split(".")[0], folder=folder, user=getpass.getuser(),
            controller_port=controller_port, node_port=node_port))
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        # munged wants a socket that everyone can reach.
        folder.chmod(0o711)
        self.start_daemon("munged", "--foreground", f"--socket={folder}/munge.socket",
                          *(f"--{name}-file={folder}/munge.{name}"
                            for name in ("key", "pid", "seed")))
        wait_until((folder / "munge.socket").exists, "munged", 20)
        self.start_daemon("slurmctld", "-D")
        self.start_daemon("slurmd", "-D")
        wait_until(lambda: self.run("sinfo", "-h", "-o%T", check=False) == "idle", "the node", 40)
        self.callback(self.cancel_jobs)

    def start_daemon(self, name, *arguments):
        with open(self.folder / f"{name}.log", "wb") as log:
            self.callback(stop, subprocess.Popen([name, *arguments], env=self.environment,
                                                 cwd=self.folder, stdout=log, stderr=log))

    def run(self, *command, check=True):
        return subprocess.run(command, env=self.environment, cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, timeout=60, check=check).stdout.strip()

    def jobs(self):
        return self.run("squeue", "-h", "-o%i").split()

    def cancel_jobs(self):
        self.run("scancel", "--partition=all")
        wait_until(lambda: not self.jobs(), "the jobs to end")
