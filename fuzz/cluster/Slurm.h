// Hands a campaign to Slurm: an array of tasks on a shared folder, and a last
// job that merges, triages and reports.

#ifndef PTRFUZZ_FUZZ_CLUSTER_SLURM_H
#define PTRFUZZ_FUZZ_CLUSTER_SLURM_H

#include "fuzz/campaign/Campaign.h"

namespace ptrfuzz {

struct SlurmOptions {
  unsigned Tasks = 0;
  /// For both jobs.
  std::vector<std::string> SbatchOptions;
  /// The time limit of the last job.
  unsigned ReportSeconds = 3600;
  /// The user's arguments for each task's `fuzz`, and for `merge`.
  std::vector<std::string> FuzzArguments;
  std::vector<std::string> MergeArguments;
};

struct BatchJob {
  /// For sbatch. They are no `#SBATCH` lines, whose quoting is not the shell's.
  std::vector<std::string> Options;
  std::string Script;
};

struct SlurmPlan {
  BatchJob Array;
  /// Its script takes the array's job id.
  BatchJob Last;
  std::string LogFolder;
};

struct SlurmJobIds {
  std::string Array;
  std::string Last;
};

/// Touches nothing. The jobs will run this program, in the present folder.
llvm::Expected<SlurmPlan> planSlurmJobs(const CampaignOptions &Campaign,
                                        const SlurmOptions &Options);

/// Asks Slurm whether it would take both jobs.
llvm::Error testSlurmJobs(const SlurmPlan &Plan);

/// Submits both jobs, or else cancels the array.
llvm::Expected<SlurmJobIds> submitSlurmJobs(const SlurmPlan &Plan);

} // namespace ptrfuzz

#endif
