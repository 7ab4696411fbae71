import bot

bot.main()
