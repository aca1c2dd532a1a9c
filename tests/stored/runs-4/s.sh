while read -r line; do
  case "$line" in *Remind*) sleep "${STALL:-0}" ;; esac
  echo '{"action": "ask", "why": "总是追问"}'
done
