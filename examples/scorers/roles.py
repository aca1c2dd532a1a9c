"""States a person's current role from their positions, and says when the headline disagrees."""

from typing import Any


def current_role(case: dict[str, Any]) -> dict[str, Any]:
    for person in case["candidate_snapshot"] or []:
        for job in person.get("positions", []):
            if job["current"] and job["reliable"]:
                role = {"company": job["company"], "title": job["title"]}
                return {
                    "current_role": role,
                    "source_observed_at": person["retrieved_at"],
                    "conflict_disclosed": any(person.get(key) != role[key] for key in role),
                }
    return {"current_role": None}
