"""The flags of `run` and `next`, and the request that they make."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.command import flags
from agent_test.command.flag_set import FlagSet, HostFlags

if TYPE_CHECKING:
    from agent_test.command.agent_pool import AgentSource
    from agent_test.run.request import RunRequest


@dataclass(frozen=True)
class RunFlags(FlagSet):
    url: flags.Url = None
    out: flags.Out = Path()
    yes: flags.Yes = False
    route: flags.Routes = None
    category: flags.Categories = None
    routes_file: flags.RoutesFile = None
    checkpoint: flags.Checkpoints = None
    source: flags.Source = None
    diff: flags.Diff = None
    retest: flags.Retest = None
    login_url: flags.LoginUrl = None
    storage_state: flags.StorageState = None
    env_file: flags.EnvFile = None
    role: flags.Roles = None
    start: flags.Start = None
    insecure: flags.Insecure = False
    proxy: flags.Proxy = None
    allow_host: flags.AllowHost = False
    allow_read: flags.AllowRead = None
    safe_to_mutate: flags.SafeToMutate = False
    no_model: flags.NoModel = False
    testers: flags.TestersFlag = None
    model: flags.Models = None
    batch_size: flags.BatchSize = None
    review_batch_size: flags.ReviewBatchSize = None
    max_batches: flags.MaxBatches = None
    max_usd: flags.MaxUsd = None
    workers: flags.Workers = None
    rate: flags.Rate = None
    shard: flags.Shard = None
    cluster: flags.Cluster = None
    max_minutes: flags.MaxMinutes = None
    fail_on: flags.FailOnFlag = None
    min_coverage: flags.MinCoverage = None
    baseline: flags.BaselineFile = None
    device: flags.Device = None
    electron: flags.Electron = None
    headed: flags.Headed = False

    def request(self, agents: "AgentSource | None") -> "RunRequest":
        from agent_test.command.agent_pool import CrewFlags, parse_models
        from agent_test.command.options import EngineOptions
        from agent_test.config.config import load_config
        from agent_test.model.electron import parse_desktop
        from agent_test.model.scope import Scope
        from agent_test.model.shards import parse_shard
        from agent_test.routes.recordings import checkpoint_to_sweep
        from agent_test.run.request import RunRequest

        listed = str(self.routes_file.expanduser().resolve()) if self.routes_file else None
        scope = Scope(tuple(self.route or ()), tuple(self.category or ()), listed)
        starts = [Path(each).expanduser().resolve() for each in self.checkpoint or ()]
        scope = dataclasses.replace(scope, checkpoints=tuple(map(str, starts)), diff=self.diff)
        known = [checkpoint_to_sweep(each) for each in starts]
        return RunRequest(
            url=self.url or next((each.start_url or each.snapshot.url for each in known), None),
            out=self.out,
            config=load_config(Path.cwd()),
            options=EngineOptions(
                login_url=self.login_url,
                storage_state=self.storage_state,
                env_file=self.env_file,
                workers=self.workers,
                max_minutes=self.max_minutes,
                headed=self.headed,
                insecure=self.insecure,
                proxy=self.proxy,
                rate=self.rate,
                safe_to_mutate=self.safe_to_mutate,
                device=self.device,
                source=self.source,
                desktop=parse_desktop(self.electron) if self.electron else None,
            ),
            yes=self.yes,
            scope=None if scope.is_all else scope,
            retest=tuple(self.retest or ()),
            allow_host=self.allow_host,
            baseline=self.baseline,
            min_coverage=self.min_coverage,
            start=self.start,
            cluster=self.cluster,
            shard=parse_shard(self.shard) if self.shard else None,
            roles=tuple(self.role or ()),
            allow_read=tuple(self.allow_read or ()),
            agents=None if self.no_model else agents,
            agent_pool=CrewFlags(
                testers=self.testers and str(self.testers),
                batch_size=self.batch_size,
                review_batch_size=self.review_batch_size,
                max_usd=self.max_usd,
                models=parse_models(self.model or ()),
                max_batches=self.max_batches,
            ),
        )


@dataclass(frozen=True)
class NextFlags(RunFlags, HostFlags):
    sign_in_by_hand: flags.SignInByHand = False
    as_json: flags.Json = False
