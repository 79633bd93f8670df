#!/bin/sh
# One task of a matbake job array. Its arguments: the working folder, the reports' folder, the command.
reports=$2
exec 2>>"$reports/$SLURM_ARRAY_TASK_ID.log"
cd "$1" || exit
shift 2
# Without exec, a killed matbake gives the status 137, which a site's RequeueExit can name.
"$@" --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT" \
    >"$reports/$SLURM_ARRAY_TASK_ID.json"
exit
