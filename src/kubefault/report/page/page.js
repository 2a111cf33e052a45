function openLinkedTest() {
  const test = document.getElementById(location.hash.slice(1));
  if (test) test.open = true;
}
addEventListener("hashchange", openLinkedTest);
openLinkedTest();
