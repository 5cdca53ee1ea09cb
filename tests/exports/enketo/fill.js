// Opens an XForm in Enketo, and answers it through its own controls.
import { Form } from "enketo-core";
import { transform } from "enketo-transformer/web";

let form;

window.openForm = async (xform) => {
  const transformed = await transform({ xform });
  document.body.innerHTML = `<span class="form-language-selector"></span>${transformed.form}`;
  form = new Form(document.querySelector("form.or"), { modelStr: transformed.model });
  return form.init();
};

window.chooseLanguage = (code) => {
  const list = document.querySelector("#form-languages");
  list.value = code;
  list.dispatchEvent(new Event("change", { bubbles: true }));
};

// Returns the record as it would be sent, the notes on screen, and the questions that refuse their answer.
window.answer = async (answers) => {
  for (const [name, value] of Object.entries(answers)) {
    for (const input of document.querySelectorAll(`input[name="/data/${name}"]`)) {
      if (["radio", "checkbox"].includes(input.type)) {
        if (input.checked !== value.split(" ").includes(input.value)) input.click();
      } else if (input.value !== value) {
        input.value = value;
        input.dispatchEvent(new Event("change", { bubbles: true }));
      }
    }
    await new Promise((resolve) => setTimeout(resolve));
  }
  await form.validate();
  const sent = new DOMParser().parseFromString(form.getDataStr({ irrelevant: false }), "text/xml");
  const find = (selector) => [...document.querySelectorAll(selector)];
  return {
    ...Object.fromEntries([...sent.documentElement.children].map((node) => [node.nodeName, node.textContent])),
    screen: find(".question:not(.disabled) > .question-label.active").map((each) => each.textContent).join(" | "),
    refused: find(".invalid-constraint:not(.disabled)")
      .map((each) => each.querySelector("[name]").name.replace("/data/", ""))
      .join(" "),
  };
};
