// The links that turn a page are under the list, and the new page must be read from its top.
document.addEventListener("click", (event) => {
  if (event.target.closest(".pager a")) document.querySelector("main").scrollTo(0, 0);
});
