// Gives the verdicts of a crash round: each risky step is sent back once, so that the steps on top of it move, and is
// then approved.

export class Reviewer {
  /** The tasks for which an approval was sent, whether or not the server lived to answer. */
  approved = new Set();
  #api;

  constructor(api) {
    this.#api = api;
  }

  /** One verdict, on the lowest change that waits. It does nothing while the server is down. */
  async visit() {
    try {
      const [lowest] = (await this.#api.get("report")).waiting.filter((task) => task.waitingOn === "review");
      if (!lowest) return;
      const { id, work, feedback } = (await this.#api.task(lowest.id)).task;
      const verdict = feedback.length ? "approve" : "changes";
      if (verdict === "approve") this.approved.add(id);
      const comments = [{ text: "Once more" }];
      await this.#api.post("review", { taskId: id, commit: work.commit, verdict, reviewer: "Grace", comments });
    } catch (error) {
      // The change may have begun to move since it was listed.
      if (error.status !== undefined && error.status !== 409) throw error;
    }
  }
}
