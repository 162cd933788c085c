function initials(name) {
    const words = name.split(" ");
    const letters = [];
    for (let index = 0; index < words.length; index++) {
        letters.push(words[index].charAt(0).toUpperCase());
    }
    return letters.join("");
}
