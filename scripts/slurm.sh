#!/usr/bin/env bash
# Submits a sharded "fano run" to Slurm, and is also the script of the jobs that
# it submits. docs/clusters.md is its manual.
#
# These are directives so that both SBATCH_* variables and --sbatch override them.
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

usage() {
	cat <<'END'
usage: slurm.sh [OPTION...] SHARDS DIR [FLAG...]

Runs "fano run FLAG..." as a job array of SHARDS tasks, each with a private server
on its own GPU, and then writes one report into DIR. The same command resumes.

  --only LIST             submit only these shards, such as 3 or 0,4-7
  --gres SPEC             each task's GPU (default: SBATCH_GRES, else gpu:1), or none
  --sbatch OPTION         an sbatch option for the tasks and the report; repeatable
  --report-sbatch OPTION  one for the report alone; repeatable
  --fano PATH             the program (default: fano on PATH, else the checkout's)

Example:
  scripts/slurm.sh --sbatch --time=12:00:00 8 runs/paper --model qwen3-14b --preset paper
END
}

refuse() {
	echo "slurm.sh: $*" >&2
	exit 2
}

# The shard is named outright: fano would take an array of one resubmitted task for 0/1.
task_job() {
	local fano=$1 shards=$2 dir=$3
	shift 3
	echo "Shard $SLURM_ARRAY_TASK_ID/$shards on $HOSTNAME, start $((${SLURM_RESTART_COUNT:-0} + 1)), GPU ${CUDA_VISIBLE_DEVICES:-${ROCR_VISIBLE_DEVICES:-none}}" >&2
	exec "$fano" run --host private --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$dir" "$@"
}

report_job() {
	local fano=$1 shards=$2 dir=$3
	shift 3
	local manifests=("$dir"/shard-*/manifest.json)
	if [[ ! -e ${manifests[0]} ]]; then
		echo "Missing shards: all $shards. The tasks' logs in $dir/logs say why." >&2
		exit 1
	fi
	exec "$fano" report "$@" "$dir"
}

# read_flags refuses what would undo the sharding, and keeps what the report needs too.
read_flags() {
	while (($#)); do
		case ${1/#--/-} in
		-host | -host=* | -shard | -shard=* | -out | -out=*) refuse "the script sets ${1%%=*} itself; leave it out" ;;
		-precision | -precision=* | -dry-run | -dry-run=*) refuse "${1%%=*} does not work in shards; give it to \"fano run\" itself" ;;
		-threshold=* | -format=*) report_flags+=("$1") ;;
		-threshold | -format) report_flags+=("$1" "${2-}") ;;
		esac
		shift
	done
}

check_shards() {
	local shards=$1 only=$2 dir=$3 number='(0|[1-9][0-9]{0,5})' index other
	[[ $shards =~ ^[1-9][0-9]{0,5}$ ]] || refuse "SHARDS cannot be \"$shards\"; give a count such as 8"
	[[ -z $only || $only =~ ^$number(-$number)?(,$number(-$number)?)*$ ]] || refuse "--only cannot be \"$only\"; give a list such as 3 or 0,4-7"
	for index in ${only//[,-]/ }; do
		((index < shards)) || refuse "there is no shard $index among $shards; they count from 0"
	done
	[[ ! -e $dir/manifest.json ]] || refuse "$dir holds a run without shards; name a new directory"
	for other in "$dir"/shard-*-of-*; do
		[[ ! -d $other || ${other##*-} == "$shards" ]] || refuse "$dir has ${other##*-} shards, not $shards; keep to that, or name a new directory"
	done
}

# Slurm takes only one of --mem, --mem-per-cpu and --mem-per-gpu, so the default cannot be a directive.
default_memory() {
	local option
	for option; do
		[[ $option != --mem=* && $option != --mem-per-* ]] || return 0
	done
	[[ -n ${SBATCH_MEM_PER_NODE-}${SBATCH_MEM_PER_CPU-}${SBATCH_MEM_PER_GPU-} ]] || echo --mem=16G
}

absolute() {
	if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi
}

submit() {
	local only='' gres=${SBATCH_GRES:-gpu:1} fano='' options=() report_options=() report_flags=()
	while [[ ${1-} == -* ]]; do
		case $1 in
		-h | --help) usage && exit ;;
		--*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
		esac
		(($# > 1)) || refuse "$1 needs a value; see --help"
		case $1 in
		--only) only=$2 ;;
		--gres) gres=$2 ;;
		--sbatch) options+=("$2") ;;
		--report-sbatch) report_options+=("$2") ;;
		--fano) fano=$2 ;;
		*) refuse "there is no option $1; fano's own flags go after SHARDS and DIR" ;;
		esac
		shift 2
	done
	[[ $# -ge 2 && $2 == [!-]* ]] || refuse "give SHARDS and DIR, then the flags of \"fano run\"; see --help"
	local shards=$1 dir
	dir=$(absolute "${2%/}")
	shift 2
	check_shards "$shards" "$only" "$dir"
	read_flags "$@"
	[[ -n $fano ]] || fano=$(type -P fano || echo "$(dirname "$0")/../fano")
	fano=$(type -P "$fano") || refuse "there is no fano to run; build it with \"go build\", or name it with --fano"
	fano=$(absolute "$fano")
	type -P sbatch >/dev/null || refuse "there is no sbatch on PATH; run this on the cluster's login node"
	mkdir -p "$dir/logs"

	# Jobs on one directory share a name, so "singleton" holds a report back for earlier arrays too.
	local name logs=${dir//%/%%}/logs gpu=() shared=() memory option array report
	name=fano-$(cd "$dir" && pwd -P | cksum | cut -d ' ' -f 1)
	unset SBATCH_GRES
	[[ $gres == none ]] || gpu=("--gres=$gres")

	# Before Bash 4.4, which clusters still have, an empty array counts as unset.
	set +u
	memory=$(default_memory "${options[@]}")
	array=$(sbatch --parsable --job-name="$name" --array="${only:-0-$((shards - 1))}" --output="$logs/shard-%a.log" \
		"${gpu[@]}" ${memory:+"$memory"} "${options[@]}" "$0" task-job "$fano" "$shards" "$dir" "$@")
	array=${array%%;*}
	echo "Job array $array runs the shards. Its logs go to $dir/logs."

	# The report has no GPU, and Slurm refuses what is counted by one.
	for option in "${options[@]}"; do
		[[ $option == --*-per-gpu=* ]] || shared+=("$option")
	done
	unset "${!SBATCH_GPU@}" "${!SBATCH_MEM_PER_GPU@}" "${!SBATCH_CPUS_PER_GPU@}"
	memory=$(default_memory "${shared[@]}" "${report_options[@]}")
	report=$(sbatch --parsable --job-name="$name" --output="$logs/report-%j.log" ${memory:+"$memory"} "${shared[@]}" --cpus-per-task=1 "${report_options[@]}" \
		--dependency="afterany:$array,singleton" "$0" report-job "$fano" "$shards" "$dir" "${report_flags[@]}") || {
		echo "slurm.sh: the report was not submitted; run \"fano report\" on $dir once the array has ended" >&2
		exit 1
	}
	echo "Job ${report%%;*} then writes $dir/report.html."
}

case ${1-} in
task-job) task_job "${@:2}" ;;
report-job) report_job "${@:2}" ;;
*) submit "$@" ;;
esac
