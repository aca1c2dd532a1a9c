// Every word of the app, in English and in Chinese.

const WORDS = {
  language: ["中文", "English"],
  theme: ["Light or dark", "浅色或深色"],
  keys: ["Keys", "快捷键"],
  close: ["Close", "关闭"],
  save: ["Save and go on", "保存并继续"],
  back: ["Back", "上一条"],
  skip: ["Skip", "跳过"],
  note: ["Note", "备注"],
  ruling: ["Why you rule so", "裁定理由"],
  reason: ["Why skip this one?", "为什么跳过？"],
  other: ["Another, typed", "其他（输入）"],
  progress: ["{done} done, {left} left", "已完成 {done}，剩余 {left}"],
  finished: ["Nothing is left for you. Thank you.", "全部完成，谢谢。"],
  guidelines: ["Guidelines", "标注指南"],
  case: ["Case", "用例"],
  input_clues: ["Clues", "线索"],
  cards: ["Candidates", "候选"],
  tools: ["Tools", "工具"],
  output: ["The output to rate", "待评分的输出"],
  gold: ["The agreed answer", "已确定的答案"],
  rivals: ["The answers so far", "现有答案"],
  add_call: ["Add a call of {name}", "添加对 {name} 的调用"],
  saves_at_once: ["The last digit saves.", "按下最后一个数字即保存。"],

  "role.labeller": ["labelling", "标注"],
  "role.adjudicator": ["ruling", "裁定"],
  "role.owner": ["approving", "审批"],
  "role.rater": ["rating", "评分"],
  "speaker.user": ["User", "用户"],
  "speaker.assistant": ["Assistant", "助手"],
  "speaker.system": ["System", "系统"],
  "speaker.tool": ["Tool", "工具"],

  "ask.gold_target": ["Which candidate is it?", "是哪一位候选？"],
  "ask.expected_action": ["What should the agent do?", "智能体应该怎么做？"],
  "ask.expected.answer": ["What is the right answer?", "正确答案是什么？"],
  "ask.expected.calls": ["Which calls should the agent make?", "智能体应该调用什么？"],
  "ask.expected.class": ["Which class is it?", "属于哪一类？"],
  "ask.expected.labels": ["Which labels apply?", "适用哪些标签？"],
  "ask.expected.direct": ["Which documents does it need?", "需要哪些文档？"],
  "ask.expected.used": ["Which of these should be used?", "应该用到哪些？"],
  "ask.expected.grades": ["How relevant is it? 0 is not at all.", "相关程度如何？0 表示不相关。"],
  "ask.expected.writes": ["What may the agent write?", "允许智能体写入什么？"],
  "ask.expected.current_role.company": ["Which company, today?", "现在在哪家公司？"],
  "ask.expected.current_role.title": ["Which title, today?", "现在是什么职位？"],
  "ask.approval": ["Do you approve this case?", "是否批准这条用例？"],

  "option.confirm": ["Confirm the match", "确认匹配"],
  "option.ask": ["Ask the user", "追问用户"],
  "option.gather": ["Gather more evidence", "补充证据"],
  "option.no_search": ["Do not search", "不搜索"],
  "option.target_absent": ["None of these", "都不是"],
  "option.unresolved": ["The input cannot settle it", "凭输入无法判断"],
  "option.(none)": ["None", "无"],
  "option.true": ["Yes", "是"],
  "option.false": ["No", "否"],
  "option.yes": ["Yes", "是"],
  "option.no": ["No", "否"],
  "option.approve_and_check": ["Approve, and it has no personal data", "批准，且不含个人数据"],
  "option.approve_only": ["Approve, without a privacy check", "批准，但未做隐私检查"],

  saved: ["Saved.", "已保存。"],
  skipped: ["Skipped.", "已跳过。"],
  stale: [
    "Saved, but the case changed while it was open, so that answer does not count.",
    "已保存，但用例在打开期间被修改，该答案不计入。",
  ],
  first: ["There is no earlier one.", "前面没有了。"],
  unanswered: ["This needs an answer.", "请先作答。"],
  "error.answer": ["Not saved: {detail}", "未保存：{detail}"],
  "error.disk": ["Not saved: {detail}. Try again once that is mended.", "未保存：{detail}。解决后请重试。"],
  "error.link": ["This link no longer works. Ask for a new one.", "链接已失效，请索取新的链接。"],
  "error.too_large": ["Not saved: the answer is too long.", "未保存：答案过长。"],
  "error.other": ["The server did not confirm that. Try again.", "服务器未确认，请重试。"],

  "help.digits": ["Choose, or tick", "选择或勾选"],
  "help.enter": ["Save and go on, or go to the next question", "保存并继续，或转到下一题"],
  "help.line": ["A new line in a text", "在文本中换行"],
  "help.escape": ["Leave a text, so that the letters below work", "离开文本框，以便使用下列字母键"],
  "help.tab": ["Move between the questions", "在问题之间移动"],

  overview: ["Progress and agreement", "进度与一致性"],
  "table.people": ["Labellers", "标注者"],
  "table.statuses": ["Cases", "用例"],
  "table.agreement": ["Agreement", "一致性"],
  "table.skips": ["Skipped", "已跳过"],
  "column.person": ["person", "人员"],
  "column.labelled": ["labelled", "已标注"],
  "column.left": ["left", "剩余"],
  "column.status": ["status", "状态"],
  "column.cases": ["cases", "用例数"],
  "column.source": ["source", "来源"],
  "column.field": ["field", "字段"],
  "column.items": ["cases", "用例数"],
  "column.labellers": ["labellers", "标注人数"],
  "column.percent": ["agreed", "一致率"],
  "column.case_id": ["case", "用例"],
  "column.reason": ["reason", "原因"],
};

export let isChinese = (localStorage.language ?? navigator.language).startsWith("zh");

export function switchLanguage() {
  isChinese = !isChinese;
  localStorage.language = isChinese ? "zh" : "en";
}

/** Return the words for a key with `values` filled in, or undefined if it has none. */
export function say(key, values = {}) {
  if (!Object.hasOwn(WORDS, key)) return undefined;
  return WORDS[key][Number(isChinese)].replace(/{(\w+)}/g, (_, name) => values[name]);
}
